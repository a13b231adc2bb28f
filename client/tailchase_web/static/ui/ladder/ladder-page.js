// What the ladder's screens have in common.

/** @import { App } from "../app.js" */
import { Ladder } from "../../net/ladder.js";
import { Component } from "../../vendor/preact.js";
import { p, section } from "../dom.js";
import { action } from "../widgets.js";

/**
 * A screen that calls `read` when it opens. If that fails, it does so again on request or on a new
 * connection.
 * @template Props
 * @extends {Component<Props & {app: App}>}
 */
export class LadderPage extends Component {
  ladder = new Ladder(this.props.app.session);
  #problem = "";
  /** @type {unknown} The welcome of the connection on which it failed. */
  #failedOn = null;

  async read() {}

  /** @override */
  componentDidMount() {
    this.#load();
  }

  /** @override */
  componentDidUpdate() {
    if (this.#problem && this.#failedOn !== this.props.app.session.connection.welcome) this.#load();
  }

  /** @override */
  componentWillUnmount() {
    this.ladder.close();
  }

  /**
   * @override
   * @returns {import("../../vendor/preact.js").ComponentChildren}
   */
  render() {
    return this.pending("Reading…");
  }

  /**
   * What to show until `read` has succeeded.
   * @param {string} doing
   */
  pending(doing) {
    return section(
      "card",
      p({ role: "alert" }, this.#problem || this.ladder.problem || doing),
      this.#problem && action("Try again", () => this.#load()),
    );
  }

  #load() {
    const { app } = this.props;
    this.#problem = "";
    app.attempt(
      () => this.read(),
      (problem) => {
        this.#problem = problem;
        this.#failedOn = app.session.connection.welcome;
      },
    );
  }
}

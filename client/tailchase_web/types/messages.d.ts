// Written by tools/web_protocol.py. Do not edit.

export type FromClient =
  | ({ type: "hello" } & Hello)
  | ({ type: "browse" } & Browse)
  | ({ type: "create" } & Create)
  | ({ type: "quick" } & Quick)
  | ({ type: "join" } & Join)
  | ({ type: "leave" } & Leave)
  | ({ type: "turn" } & Turn)
  | ({ type: "ready" } & Ready)
  | ({ type: "start" } & Start)
  | ({ type: "lock" } & Lock)
  | ({ type: "kick" } & Kick)
  | ({ type: "pause" } & Pause)
  | ({ type: "step" } & Step)
  | ({ type: "speed" } & Speed)
  | ({ type: "explain" } & Explain)
  | ({ type: "resync" } & Resync)
  | ({ type: "ping" } & Ping)
  | ({ type: "ask_scores" } & AskScores)
  | ({ type: "configure" } & Configure)
  | ({ type: "queue" } & Queue)
  | ({ type: "emote" } & Emote)
  | ({ type: "ask_best" } & AskBest)
  | ({ type: "restart" } & Restart)
  | ({ type: "ask_ranking" } & AskRanking)
  | ({ type: "enter_bot" } & EnterBot)
  | ({ type: "withdraw_bot" } & WithdrawBot)
  | ({ type: "bot_ready" } & BotReady)
  | ({ type: "bot_move" } & BotMove)
  | ({ type: "ask_standings" } & AskStandings)
  | ({ type: "watch_standings" } & WatchStandings)
  | ({ type: "ask_history" } & AskHistory)
  | ({ type: "ask_replay" } & AskReplay)
  | ({ type: "order" } & Order)

export type FromServer =
  | ({ type: "welcome" } & Welcome)
  | ({ type: "rooms" } & Rooms)
  | ({ type: "joined" } & Joined)
  | ({ type: "room" } & RoomState)
  | ({ type: "board" } & BoardState)
  | ({ type: "ticks" } & Ticks)
  | ({ type: "reasoning" } & Reasoning)
  | ({ type: "pong" } & Pong)
  | ({ type: "left" } & Left)
  | ({ type: "scores" } & Scores)
  | ({ type: "result" } & Result)
  | ({ type: "ranking" } & Ranking)
  | ({ type: "redirect" } & Redirect)
  | ({ type: "nodes" } & Nodes)
  | ({ type: "configured" } & Configured)
  | ({ type: "emoted" } & Emoted)
  | ({ type: "offer" } & Offer)
  | ({ type: "best" } & Best)
  | ({ type: "notice" } & Notice)
  | ({ type: "error" } & Error)
  | ({ type: "standings" } & Standings)
  | ({ type: "history" } & History)
  | ({ type: "replay" } & GameReplay)
  | ({ type: "order_result" } & OrderResult)

export interface Hello {
  version: number;
  name: string;
  password?: string | null;
  secret?: Uint8Array | null;
  resume?: string | null;
  rules?: Array<string>;
}
export interface Browse {
}
export interface Create {
  options: RoomOptions;
  seats?: number;
  stay?: boolean;
}
export interface RoomOptions {
  settings: GameSettings;
  people: number;
  bots: Array<string>;
  substitute: string | null;
  speed: number;
  rounds: number;
  seed: number | null;
  private: boolean;
  speed_up: boolean;
  winner_stays: boolean;
}
export interface GameSettings {
  rules: string;
  width: number;
  height: number;
  start_length: number;
  food: number;
  max_ticks: number;
  wrap: boolean;
  walls: Array<number>;
  hazard_damage: number;
  food_chance: number;
  shrink_every: number;
  day: string;
}
export interface Quick {
  stay?: boolean;
}
export interface Join {
  code: string;
  seats?: number;
}
export interface Leave {
}
export interface Turn {
  direction: number;
  player?: number;
  tick?: number | null;
}
export interface Ready {
  ready?: boolean;
}
export interface Start {
}
export interface Lock {
  locked: boolean;
}
export interface Kick {
  member: number;
}
export interface Pause {
  paused: boolean;
}
export interface Step {
}
export interface Speed {
  speed: number;
}
export interface Explain {
  seats: Array<number>;
}
export interface Resync {
}
export interface Ping {
  id: number;
}
export interface AskScores {
}
export interface Configure {
  options: RoomOptions;
}
export interface Queue {
  queued?: boolean;
}
export interface Emote {
  emote: string;
}
export interface AskBest {
}
export interface Restart {
}
export interface AskRanking {
  day: string;
}
export interface EnterBot {
  version: string;
  boards?: boolean;
}
export interface WithdrawBot {
}
export interface BotReady {
  game: number;
  ready?: boolean;
}
export interface BotMove {
  game: number;
  tick: number;
  direction?: number | null;
}
export interface AskStandings {
  season?: number | null;
}
export interface WatchStandings {
  watching?: boolean;
}
export interface AskHistory {
  name: string;
  season?: number | null;
  before?: number | null;
}
export interface AskReplay {
  game?: number | null;
}
export interface Order {
  key: string;
  action: string;
  name?: string;
  new_name?: string;
}
export interface Welcome {
  version: number;
  name: string;
  bots: Array<BotInfo>;
  practice: boolean;
  features: Array<string>;
  resumed: boolean;
}
export interface BotInfo {
  name: string;
  summary: string;
}
export interface Rooms {
  rooms: Array<RoomSummary>;
  total: number;
  online: number | null;
  bots: Array<ConnectedBotInfo>;
}
export interface RoomSummary {
  code: string;
  rules: string;
  width: number;
  height: number;
  speed: number;
  phase: "waiting" | "preparing" | "countdown" | "playing" | "round_over" | "finished";
  players: Array<string>;
  people: number;
  free_seats: number;
  spectators: number;
  locked: boolean;
  queue: number | null;
}
export interface ConnectedBotInfo {
  name: string;
  version: string;
}
export interface Joined {
  code: string;
  member: number;
  token: string;
  options: RoomOptions;
}
export interface RoomState {
  phase: "waiting" | "preparing" | "countdown" | "playing" | "round_over" | "finished";
  seats: Array<SeatView>;
  owner: number;
  speed: number;
  spectators: number;
  watching: Array<Spectator>;
  match: number;
  round: number;
  wins_needed: number;
  champion: number | null;
  wait_ms: number | null;
  locked: boolean;
  paused: boolean;
  queue: Array<Spectator>;
  giving_way: Array<number>;
  warm_up: boolean;
  compiled: number | null;
  hold: string | null;
  void: boolean;
}
export interface SeatView {
  name: string;
  colour: number;
  member: number | null;
  wins: number;
  tally: number;
  ready: boolean;
  stand_in: boolean;
  left: boolean;
  faults: number;
  fault: Array<string>;
  busy: boolean;
}
export interface Spectator {
  member: number;
  name: string;
}
export interface BoardState {
  snapshot: Snapshot;
}
export interface Snapshot {
  settings: GameSettings;
  snakes: Array<SnakeState>;
  food: Array<[number, number]>;
  tick: number;
  hazards: Array<number>;
  outcome: Outcome | null;
}
export interface SnakeState {
  body: Array<number>;
  heading: number;
  score: number;
  health: number | null;
  death: Death | null;
}
export interface Death {
  seat: number;
  cause: number;
  cell: number | null;
  by: number | null;
}
export interface Outcome {
  ending: number;
  winner: number | null;
}
export interface Ticks {
  tick: number;
  diffs: Array<Diff>;
  checksum: number | null;
}
export interface Diff {
  moves: Array<number | null>;
  scored: Array<number>;
  grown: Array<number>;
  food_gone: Array<number>;
  food_new: Array<number>;
  deaths: Array<Death>;
  outcome: Outcome | null;
  health: Array<number>;
  stacked: Array<number>;
  hazards: Array<number> | null;
}
export interface Reasoning {
  explanation: Explanation;
}
export interface Explanation {
  seat: number;
  tick: number;
  move: number;
  reason: string;
  path: Array<number>;
  micros: number;
  insight: Insight;
}
export interface Insight {
  layers: Array<Layer>;
  facts: Array<[string, string]>;
  scores: Array<[number, string]>;
}
export interface Layer {
  kind: "area" | "field" | "cycle" | "ghost" | "trail";
  label: string;
  cells: Array<number>;
  values: Array<number>;
  seat: number | null;
}
export interface Pong {
  id: number;
}
export interface Left {
  code: string | null;
  message: string;
}
export interface Scores {
  tables: Array<ScoreTable>;
  records: Array<Record>;
  ratings: Array<Rating>;
  recent: Array<PastMatch>;
  problem: string | null;
}
export interface ScoreTable {
  game: Category;
  scores: Array<HighScore>;
}
export interface Category {
  rules: string;
  width: number;
  height: number;
  speed: number;
  variant: string;
}
export interface HighScore {
  rank: number | null;
  name: string;
  score: number;
  at: number;
  you: boolean;
}
export interface Record {
  bot: string;
  wins: number;
  losses: number;
  draws: number;
}
export interface Rating {
  rank: number | null;
  name: string;
  rating: number;
  matches: number;
  bot: boolean;
  you: boolean;
}
export interface PastMatch {
  at: number;
  game: Category;
  players: Array<Finisher>;
  counted: boolean;
}
export interface Finisher {
  name: string | null;
  place: number;
  wins: number;
  score: number;
  bot: boolean;
  left: boolean;
  rating_change: number | null;
}
export interface Result {
  code: string;
  match: number;
  saved: boolean;
  note: string;
  score: number;
  best: number | null;
  personal_best: boolean;
  rating: number | null;
  rating_change: number | null;
  rank: number | null;
}
export interface Ranking {
  day: string;
  runs: Array<HighScore>;
  players: number;
  problem: string | null;
}
export interface Redirect {
  url: string;
}
export interface Nodes {
  urls: Array<string>;
}
export interface Configured {
  options: RoomOptions;
}
export interface Emoted {
  member: number;
  name: string;
  emote: string;
}
export interface Offer {
  open: boolean;
  name: string | null;
  waiting: boolean;
}
export interface Best {
  code: string;
  match: number;
  score: number | null;
}
export interface Notice {
  message: string;
}
export interface Error {
  code: string;
  message: string;
  fatal: boolean;
  request: string | null;
}
export interface Standings {
  season: number;
  rows: Array<Standing>;
  open: boolean;
  ended_at: number | null;
  games: number;
  rules: string;
  problem: string | null;
  settings: GameSettings | null;
}
export interface Standing {
  rank: number | null;
  name: string;
  rating: number;
  margin: number;
  games: number;
  wins: number;
  draws: number;
  losses: number;
  failed_moves: number;
  version: number;
  provisional: boolean;
  mark: boolean;
  connected: boolean;
}
export interface History {
  name: string;
  season: number;
  versions: Array<VersionRecord>;
  games: Array<GameRecord>;
  more: boolean;
  problem: string | null;
  asked: string;
}
export interface VersionRecord {
  number: number;
  label: string;
  entered_at: number;
  rating: number | null;
  margin: number;
  wins: number;
  draws: number;
  losses: number;
  failed_moves: number;
}
export interface GameRecord {
  id: number | null;
  ended_at: number;
  players: Array<Contestant>;
  winner: number | null;
  ending: string;
  ticks: number;
}
export interface Contestant {
  name: string;
  version: number;
  rating: number;
  failed_moves: number;
}
export interface GameReplay {
  asked: number | null;
  game: GameRecord | null;
  replay: Uint8Array;
  problem: string | null;
}
export interface OrderResult {
  done: boolean;
  message: string;
}

// Written by tools/web_protocol.py. Do not edit.

export const CHOICES = {"sizes": ["11x11", "20x12", "24x16", "38x18", "76x36"], "battlesnakeSizes": ["7x7", "11x11", "19x19", "25x25"], "foods": [null, 1, 2, 3, 5, 10], "speeds": [4, 6, 8, 10, 12, 15, 20]};
export const PROTOCOL_VERSION = 1;
export const RECONNECT_SECONDS = 30;
export const MAX_NAME_WIDTH = 16;
export const MAX_SIDE = 100;
export const MAX_SNAKES = 8;
export const MIN_MAP_SIDE = 11;
export const MAX_QUEUED_TURNS = 3;
export const RACE_TARGET = 20;
export const MAX_DRAWS = 5;
export const DIFFICULTIES = ["easy", "normal", "tricky", "tough", "hard", "fierce", "brutal"];
export const WATCHING_SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000];
export const WATCHING_SPEED = {"alone": 60, "rivals": 15};
export const Direction = {"UP": 0, "RIGHT": 1, "DOWN": 2, "LEFT": 3};
export const Cause = {"WALL": 0, "SELF": 1, "BODY": 2, "HEAD_ON": 3, "LEFT": 4, "STARVED": 5, "HAZARD": 6};
export const Ending = {"FILLED": 0, "DIED": 1, "STALLED": 2, "LAST_ALIVE": 3, "ALL_DIED": 4, "TARGET": 5, "TIME": 6};
/** @type {Record<string, string>} */
export const EMOTES = {
  "hello": "Hello!",
  "good_luck": "Good luck!",
  "nice": "Nice move!",
  "oops": "Oops!",
  "good_game": "Good game!",
  "again": "One more?",
};
/** @type {Record<string, string>} */
export const MAP_SUMMARIES = {
  "pillars": "Rows of pillars to weave between.",
  "cross": "Four arms around an open centre.",
  "rooms": "Four rooms, with a door in each wall.",
  "fort": "A walled yard with four gates, and a road around it.",
  "lanes": "Long lanes, crossed in the middle and at the ends.",
  "slalom": "Fences from above and below make one winding course.",
  "island": "A diamond in the middle, and no corners to hide in.",
  "portals": "A wall around the edge with four gaps. Best with wrapped edges.",
};
/** @type {Record<string, {summary: string, size: number[], solid: boolean, wraps: boolean, ignores: string[]}>} */
export const RULES = {
  "survival": {"summary": "Last alive wins. Bodies kill; head-on, the longer one survives.", "size": [38, 18], "solid": true, "wraps": false, "ignores": ["food_chance", "hazard_damage", "shrink_every"]},
  "race": {"summary": "First to 20 food wins. Snakes pass through each other.", "size": [38, 18], "solid": false, "wraps": false, "ignores": ["food_chance", "hazard_damage", "shrink_every"]},
  "battlesnake": {"summary": "Last alive wins. Health drains every move, and food refills it.", "size": [11, 11], "solid": true, "wraps": false, "ignores": ["hazard_damage", "max_ticks", "shrink_every"]},
  "battlesnake-wrapped": {"summary": "Battlesnake without walls: leave by one edge, enter by the other.", "size": [11, 11], "solid": true, "wraps": true, "ignores": ["hazard_damage", "max_ticks", "shrink_every"]},
  "battlesnake-constrictor": {"summary": "No food. Every snake grows on every move, until space runs out.", "size": [11, 11], "solid": true, "wraps": false, "ignores": ["food", "food_chance", "hazard_damage", "max_ticks", "shrink_every"]},
  "battlesnake-royale": {"summary": "Battlesnake, with hazards that close in and drain health.", "size": [11, 11], "solid": true, "wraps": false, "ignores": ["max_ticks"]},
};
/** @type {Record<string, string>} */
export const FROM_SERVER = {
  "welcome": "Welcome",
  "rooms": "Rooms",
  "joined": "Joined",
  "room": "RoomState",
  "board": "BoardState",
  "ticks": "Ticks",
  "reasoning": "Reasoning",
  "pong": "Pong",
  "left": "Left",
  "scores": "Scores",
  "result": "Result",
  "ranking": "Ranking",
  "redirect": "Redirect",
  "nodes": "Nodes",
  "configured": "Configured",
  "emoted": "Emoted",
  "offer": "Offer",
  "best": "Best",
  "notice": "Notice",
  "error": "Error",
};
/** @type {Record<string, Record<string, {default?: unknown, one?: string, many?: string}>>} */
export const STRUCTS = {
  "Welcome": {"version": {}, "name": {}, "bots": {"many": "BotInfo"}, "practice": {"default": false}, "features": {"default": []}, "resumed": {"default": false}},
  "BotInfo": {"name": {}, "summary": {}},
  "Rooms": {"rooms": {"many": "RoomSummary"}, "total": {}, "online": {"default": null}, "bots": {"default": [], "many": "ConnectedBotInfo"}},
  "RoomSummary": {"code": {}, "rules": {}, "width": {}, "height": {}, "speed": {}, "phase": {}, "players": {}, "people": {}, "free_seats": {}, "spectators": {}, "locked": {}, "queue": {"default": null}},
  "ConnectedBotInfo": {"name": {}, "version": {}},
  "Joined": {"code": {}, "member": {}, "token": {}, "options": {"one": "RoomOptions"}},
  "RoomOptions": {"settings": {"default": {}, "one": "GameSettings"}, "people": {"default": 1}, "bots": {"default": []}, "substitute": {"default": null}, "speed": {"default": 8}, "rounds": {"default": 3}, "seed": {"default": null}, "private": {"default": false}, "speed_up": {"default": false}, "winner_stays": {"default": false}},
  "GameSettings": {"rules": {"default": "survival"}, "width": {"default": 38}, "height": {"default": 18}, "start_length": {"default": 3}, "food": {"default": 1}, "max_ticks": {"default": 1500}, "wrap": {"default": false}, "walls": {"default": []}, "hazard_damage": {"default": 14}, "food_chance": {"default": 15}, "shrink_every": {"default": 25}, "day": {"default": ""}},
  "RoomState": {"phase": {}, "seats": {"many": "SeatView"}, "owner": {}, "speed": {}, "spectators": {"default": 0}, "watching": {"default": [], "many": "Spectator"}, "match": {"default": 0}, "round": {"default": 0}, "wins_needed": {"default": 1}, "champion": {"default": null}, "wait_ms": {"default": null}, "locked": {"default": false}, "paused": {"default": false}, "queue": {"default": [], "many": "Spectator"}, "giving_way": {"default": []}, "warm_up": {"default": false}, "compiled": {"default": null}, "hold": {"default": null}, "void": {"default": false}},
  "SeatView": {"name": {}, "colour": {}, "member": {"default": null}, "wins": {"default": 0}, "tally": {"default": 0}, "ready": {"default": false}, "stand_in": {"default": false}, "left": {"default": false}, "faults": {"default": 0}, "fault": {"default": []}, "busy": {"default": false}},
  "Spectator": {"member": {}, "name": {}},
  "BoardState": {"snapshot": {"one": "Snapshot"}},
  "Snapshot": {"settings": {"one": "GameSettings"}, "snakes": {"many": "SnakeState"}, "food": {"default": []}, "tick": {"default": 0}, "hazards": {"default": []}, "outcome": {"default": null, "one": "Outcome"}},
  "SnakeState": {"body": {}, "heading": {}, "score": {"default": 0}, "health": {"default": null}, "death": {"default": null, "one": "Death"}},
  "Death": {"seat": {}, "cause": {}, "cell": {"default": null}, "by": {"default": null}},
  "Outcome": {"ending": {}, "winner": {"default": null}},
  "Ticks": {"tick": {}, "diffs": {"many": "Diff"}, "checksum": {"default": null}},
  "Diff": {"moves": {}, "scored": {"default": []}, "grown": {"default": []}, "food_gone": {"default": []}, "food_new": {"default": []}, "deaths": {"default": [], "many": "Death"}, "outcome": {"default": null, "one": "Outcome"}, "health": {"default": []}, "stacked": {"default": []}, "hazards": {"default": null}},
  "Reasoning": {"explanation": {"one": "Explanation"}},
  "Explanation": {"seat": {}, "tick": {}, "move": {}, "reason": {}, "path": {}, "micros": {}, "insight": {"default": {}, "one": "Insight"}},
  "Insight": {"layers": {"default": [], "many": "Layer"}, "facts": {"default": []}, "scores": {"default": []}},
  "Layer": {"kind": {}, "label": {}, "cells": {}, "values": {"default": []}, "seat": {"default": null}},
  "Pong": {"id": {}},
  "Left": {"code": {"default": null}, "message": {"default": ""}},
  "Scores": {"tables": {"default": [], "many": "ScoreTable"}, "records": {"default": [], "many": "Record"}, "ratings": {"default": [], "many": "Rating"}, "recent": {"default": [], "many": "PastMatch"}, "problem": {"default": null}},
  "ScoreTable": {"game": {"one": "Category"}, "scores": {"many": "HighScore"}},
  "Category": {"rules": {}, "width": {}, "height": {}, "speed": {}, "variant": {"default": ""}},
  "HighScore": {"rank": {}, "name": {}, "score": {}, "at": {}, "you": {"default": false}},
  "Record": {"bot": {}, "wins": {"default": 0}, "losses": {"default": 0}, "draws": {"default": 0}},
  "Rating": {"rank": {}, "name": {}, "rating": {}, "matches": {}, "bot": {"default": false}, "you": {"default": false}},
  "PastMatch": {"at": {}, "game": {"one": "Category"}, "players": {"many": "Finisher"}, "counted": {"default": true}},
  "Finisher": {"name": {}, "place": {}, "wins": {}, "score": {}, "bot": {"default": false}, "left": {"default": false}, "rating_change": {"default": null}},
  "Result": {"code": {}, "match": {}, "saved": {"default": false}, "note": {"default": ""}, "score": {"default": 0}, "best": {"default": null}, "personal_best": {"default": false}, "rating": {"default": null}, "rating_change": {"default": null}, "rank": {"default": null}},
  "Ranking": {"day": {}, "runs": {"default": [], "many": "HighScore"}, "players": {"default": 0}, "problem": {"default": null}},
  "Redirect": {"url": {}},
  "Nodes": {"urls": {}},
  "Configured": {"options": {"one": "RoomOptions"}},
  "Emoted": {"member": {}, "name": {}, "emote": {}},
  "Offer": {"open": {}, "name": {"default": null}, "waiting": {"default": false}},
  "Best": {"code": {}, "match": {}, "score": {"default": null}},
  "Notice": {"message": {}},
  "Error": {"code": {}, "message": {}, "fatal": {"default": false}, "request": {"default": null}},
};

// Written by tools/web_protocol.py. Do not edit.

import { FROM_SERVER, STRUCTS } from "./protocol.js";
export const REPLAY_SPEED = 15;
export const GAME_ENDINGS = ["both died", "food target reached", "time ran out"];
export const PROJECTOR = {"gameSeconds": 40, "resultSeconds": 4, "pageSeconds": 8};
Object.assign(FROM_SERVER, {"standings": "Standings", "history": "History", "replay": "GameReplay", "order_result": "OrderResult"});
STRUCTS.Standings = {"season": {"default": 0}, "rows": {"default": [], "many": "Standing"}, "open": {"default": true}, "ended_at": {"default": null}, "games": {"default": 0}, "rules": {"default": ""}, "problem": {"default": null}, "settings": {"default": null, "one": "GameSettings"}};
STRUCTS.Standing = {"rank": {}, "name": {}, "rating": {}, "margin": {}, "games": {}, "wins": {}, "draws": {}, "losses": {}, "failed_moves": {}, "version": {"default": 1}, "provisional": {"default": false}, "mark": {"default": false}, "connected": {"default": false}};
STRUCTS.History = {"name": {}, "season": {"default": 0}, "versions": {"default": [], "many": "VersionRecord"}, "games": {"default": [], "many": "GameRecord"}, "more": {"default": false}, "problem": {"default": null}, "asked": {"default": ""}};
STRUCTS.VersionRecord = {"number": {}, "label": {}, "entered_at": {}, "rating": {"default": null}, "margin": {"default": 0}, "wins": {"default": 0}, "draws": {"default": 0}, "losses": {"default": 0}, "failed_moves": {"default": 0}};
STRUCTS.GameRecord = {"id": {}, "ended_at": {}, "players": {"many": "Contestant"}, "winner": {}, "ending": {}, "ticks": {}};
STRUCTS.Contestant = {"name": {}, "version": {}, "rating": {}, "failed_moves": {"default": 0}};
STRUCTS.GameReplay = {"asked": {"default": null}, "game": {"default": null, "one": "GameRecord"}, "replay": {"default": ""}, "problem": {"default": null}};
STRUCTS.OrderResult = {"done": {}, "message": {}};

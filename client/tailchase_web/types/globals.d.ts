// vendor/msgpack.js is a classic script, which defines this.
declare const MessagePack: typeof import("@msgpack/msgpack");

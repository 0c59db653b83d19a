// Sends recordings in order, by plain POST: iOS allows no WebSocket to a self-made certificate.
// A piece is kept until the computer says that it has it, so a hiccup of the Wi-Fi loses nothing.

import { pause } from "./requests.js";

const MOST_BYTES_AT_ONCE = 512 * 1024;
const MOST_BYTES_KEPT = 200 * 1024 * 1024; // two minutes of the best picture
const TIMEOUT_MS = 6000;
const RETRY_MS = 300;
const [FORBIDDEN, START_AGAIN, REPLACED, LATER] = [403, 409, 410, 429];

/** One unbroken recording, and what of it is still to be sent. */
export class Take {
  name = crypto.randomUUID().replaceAll("-", "");
  began = performance.now();
  beganByCalendar = Date.now();
  sent = 0;
  pieces = [];
  isDropped = false;

  constructor(turns) {
    this.turns = turns;
  }

  /** The steady clock stops while a phone sleeps, and the calendar's does not. */
  get ageS() {
    return Math.max(performance.now() - this.began, Date.now() - this.beganByCalendar) / 1000;
  }

  /** A long wait leaves hundreds of pieces, and a busy phone makes very large ones. */
  next() {
    let [count, size] = [0, 0];
    while (count < this.pieces.length && size < MOST_BYTES_AT_ONCE) size += this.pieces[count++].size;
    return new Blob(this.pieces.slice(0, count)).slice(0, MOST_BYTES_AT_ONCE);
  }

  acknowledge(received) {
    while (this.sent < received && this.pieces.length) {
      const size = Math.min(received - this.sent, this.pieces[0].size);
      if (size < this.pieces[0].size) this.pieces[0] = this.pieces[0].slice(size);
      else this.pieces.shift();
      this.sent += size;
    }
  }
}

/** Tells "sent" or "waiting", or why a take was dropped: "overflowed", "unreadable", "late", "replaced" or "stale". */
export class Outbox {
  #takes = new Set();
  #isSending = false;
  #newest = null; // of the takes that have been added

  constructor(address, tell) {
    this.address = address;
    this.tell = tell;
  }

  add(take, piece) {
    if (take.isDropped || !piece.size) return;
    if (!take.sent && !take.pieces.length) this.#newest = take;
    take.pieces.push(piece);
    this.#takes.add(take);
    const kept = [...this.#takes].flatMap((each) => each.pieces).reduce((sum, each) => sum + each.size, 0);
    if (kept > MOST_BYTES_KEPT) this.#drop([...this.#takes][0], "overflowed");
    if (!this.#isSending) this.#sendAll();
  }

  #drop(take, why) {
    take.isDropped = true;
    this.#takes.delete(take);
    this.tell(why, take);
  }

  async #sendAll() {
    this.#isSending = true;
    for (let take; (take = [...this.#takes][0]); ) {
      if (take.pieces.length) await this.#send(take);
      else this.#takes.delete(take);
    }
    this.#isSending = false;
  }

  async #send(take) {
    const answer = await this.#post(take).catch(() => ({}));
    if (answer.received !== undefined) {
      take.acknowledge(answer.received);
      this.tell("sent", take);
    } else if (answer.status === START_AGAIN) {
      this.#drop(take, "unreadable");
    } else if (answer.status === REPLACED && take !== this.#newest) {
      this.#drop(take, "late"); // its last piece came after our own next take had begun
    } else if (answer.status === FORBIDDEN || answer.status === REPLACED) {
      for (const each of this.#takes) this.#drop(each, answer.status === REPLACED ? "replaced" : "stale");
    } else {
      if (answer.status !== LATER) this.tell("waiting", take);
      await pause(RETRY_MS);
    }
  }

  async #post(take) {
    const body = await take.next().arrayBuffer();
    const query = new URLSearchParams({ take: take.name, offset: take.sent, age: take.ageS.toFixed(4), turns: take.turns });
    const timeout = new AbortController();
    setTimeout(() => timeout.abort(), TIMEOUT_MS);
    const answer = await fetch(`${this.address}?${query}`, { method: "POST", body, signal: timeout.signal });
    return answer.ok ? answer.json() : { status: answer.status };
  }
}

const PER_TURN = 4;

/** Spreads a burst of background work over turns of the event loop, so that people's events get in between. */
export class Throttle {
  /** By client. The first client is served next, and then goes to the back. */
  readonly #waiting = new Map<string, (() => void)[]>();
  #used = 0;

  /** Runs the action now, or in a later turn if this turn's quota is used up. The action must not throw. */
  run(client: string, action: () => void): void {
    if (this.#used < PER_TURN && !this.#waiting.size) this.#start(action);
    else if (!this.#waiting.get(client)?.push(action)) this.#waiting.set(client, [action]);
  }

  #start(action: () => void): void {
    if (this.#used++ === 0) setImmediate(() => this.#nextTurn());
    action();
  }

  #nextTurn(): void {
    this.#used = 0;
    for (const [client, actions] of this.#waiting) {
      if (this.#used >= PER_TURN) return;
      const action = actions.shift();
      this.#waiting.delete(client);
      if (actions.length) this.#waiting.set(client, actions);
      if (action) this.#start(action);
    }
  }
}

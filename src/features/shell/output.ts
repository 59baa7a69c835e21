/** Keeps the start and the end of a stream of text, in bounded memory. */
export class Output {
  length = 0;
  #head = '';
  #tail = '';
  readonly #half: number;

  constructor(readonly limit: number) {
    this.#half = Math.floor(limit / 2);
  }

  add(text: string): void {
    this.length += text.length;
    const room = this.#half - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(this.#half - this.limit);
  }

  get text(): string {
    if (this.length <= this.limit) return this.#head + this.#tail;
    const head = this.#head.replace(/[\uD800-\uDBFF]$/, '');
    const tail = this.#tail.replace(/^[\uDC00-\uDFFF]/, '');
    const missing = this.length - head.length - tail.length;
    return `${head}\n[Output limit (sandbox.output_chars): ${missing} of ${this.length} characters are left out here.]\n${tail}`;
  }
}

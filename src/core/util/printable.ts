// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they are what this file removes
const CURSOR_AND_COLOUR = /(?:\x1b\[|\x9b)[0-9;:?]*[A-Za-z]/g;
// Only the ends of a title or link sequence go. Dropping its body would let a command hide part of itself on a card.
const STRING_DELIMITERS = /\x1b[\]\\]/g;
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes terminal control sequences and bidirectional overrides. Tabs and line ends stay. */
export const printable = (text: string): string =>
  text.replace(CURSOR_AND_COLOUR, '').replace(STRING_DELIMITERS, '').replace(CONTROLS, '');

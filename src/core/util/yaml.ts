// The library recurses, and a stack that overflows inside one of its regular expressions ends the whole process.
import { Lexer, Parser, parseDocument } from 'yaml';
import { UserError } from './errors.ts';

const DEEPEST = 100;
/** Keys, values, marks and spaces. Checking keys and aliases takes the square of their number. */
const MAX_PIECES = 50_000;
/** Too short to nest dangerously, so most settings are read only once. */
const SHORT = 400;

/** Why the text must not be parsed, if it must not. */
export function yamlExcess(text: string): string | undefined {
  if (text.length <= SHORT) return undefined;
  const parser = new Parser();
  let pieces = 0;
  for (const piece of new Lexer().lex(text)) {
    Array.from(parser.next(piece));
    if (parser.stack.length > DEEPEST) return `It is nested more than ${DEEPEST} levels deep.`;
    if (++pieces > MAX_PIECES) return 'It has too many keys and values: the limit is about 7,000 pairs.';
  }
  return undefined;
}

/** Throws a `UserError` for text that is past a limit. */
export function parseYaml(text: string, options?: Parameters<typeof parseDocument>[1]) {
  const excess = yamlExcess(text);
  if (excess) throw new UserError(excess);
  return parseDocument(text, { logLevel: 'error', ...options });
}

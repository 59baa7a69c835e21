// YAML with size limits. The parser recurses, and a stack overflow inside a regular expression crashes the process.
import { Lexer, Parser, parseDocument } from 'yaml';
import { UserError } from './errors.ts';

const MAX_DEPTH = 100;
/** Keys, values, punctuation and spaces. Checking keys and aliases takes quadratic time. */
const MAX_TOKENS = 50_000;
/** Text this short cannot nest dangerously, so the check is skipped. */
const SHORT = 400;

/** The limit that the text exceeds, as a message, if any. */
export function yamlLimitExceeded(text: string): string | undefined {
  if (text.length <= SHORT) return undefined;
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > MAX_DEPTH) return `It is nested more than ${MAX_DEPTH} levels deep.`;
    if (++tokens > MAX_TOKENS) return 'It has too many keys and values: the limit is about 7,000 pairs.';
  }
  return undefined;
}

/** Throws a `UserError` for text that is past a limit. */
export function parseYaml(text: string, options?: Parameters<typeof parseDocument>[1]) {
  const problem = yamlLimitExceeded(text);
  if (problem) throw new UserError(problem);
  return parseDocument(text, { logLevel: 'error', ...options });
}

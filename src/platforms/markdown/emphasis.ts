// Tells the `*` and `_` that mark emphasis from those in sums, globs and names. It is stricter than CommonMark, which
// reads `3*40*12` as emphasis. An ambiguous mark is shown, since a stray star is better than a wrong number.

/** A run of one mark, and its position in the paragraph. */
export interface Run {
  mark: string;
  at: number;
}

export const CJK = /[\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef“”‘’]/;
const WORD = /[\p{L}\p{N}]/u;
const QUOTES = ['""', "''", '“”', '‘’', '「」'];
const MAX_OPEN = 8;

function sides(text: string, { mark, at }: Run) {
  const end = at + mark.length;
  const [before, after] = [text[at - 1] ?? ' ', text[end] ?? ' '];
  const bold = mark.startsWith('**');
  const operand = WORD.test(before) || /[)\]}%/\\^]/.test(before) || (!bold && /[.+?=]/.test(before));
  const glob = mark === '*' && /^(?:\.[^.]|[/,)_?])/.test(text.slice(end, end + 2));
  const continues = WORD.test(after) || /^(?:[./]\w|\()/.test(text.slice(end, end + 2));
  const named = QUOTES.includes(before + after) || (before === '@' && mark[0] === '_');
  return {
    opens: /\S/.test(after) && !glob && !named && (!operand || (bold && (CJK.test(before + after) || before === '/'))),
    closes: /[^\s(]/.test(before) && (bold ? !/^\d\d$/.test(before + after) : !continues),
  };
}

/** `__init__`, or a glob that starts and ends with a double star. */
function isName(text: string, opener: Run, closer: Run): boolean {
  const [start, end] = [opener.at + opener.mark.length, closer.at];
  if (opener.mark === '__') return end - start < 60 && /^[A-Za-z]\w*$/.test(text.slice(start, end));
  return text[start] === '/' && (text[end - 1] === '/' || text[opener.at - 1] === '/');
}

/** The runs that open and close emphasis, in pairs. A run of three may be in two pairs. */
export function pairEmphasis(text: string, runs: Run[]): [Run, Run][] {
  const found: [Run, Run][] = [];
  const open: { run: Run; left: number }[] = [];
  for (const run of runs) {
    if (run.mark.length > 3 || run.mark[0] === '~') continue;
    const { opens, closes } = sides(text, run);
    let left = run.mark.length;
    while (closes && left) {
      const index = open.findLastIndex(
        (one) => one.run.mark[0] === run.mark[0] && (one.left === left || one.left === 3 || left === 3),
      );
      const opener = open[index];
      if (!opener) break;
      open.length = index;
      if (isName(text, opener.run, run)) break;
      found.push([opener.run, run]);
      const used = Math.min(left, opener.left);
      if (opener.left > used) open.push({ run: opener.run, left: opener.left - used });
      left -= used;
    }
    if (opens && left === run.mark.length && open.push({ run, left }) > MAX_OPEN) open.shift();
  }
  return found;
}

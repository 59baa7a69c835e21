// Some models write their reasoning into the answer's text, between tags. It is removed before anyone reads it.

const NAME = '(?:[a-z]{1,8}:)?(?:think|thinking|thoughts?|reasoning|reasoning_scratchpad)';
const OPEN = String.raw`<${NAME}(?:\s[^<>\n]{0,200})?>|◁think▷|\[think\]|<\|channel>thought|<\|begin_of_thought\|>`;
const CLOSE = String.raw`</${NAME}\s?>|◁/think▷|\[/think\]|<channel\|>|<\|end_of_thought\|>`;
const FENCED = String.raw`(?<fence>\x60{3}|~{3})[^\n]{0,100}\n[\s\S]*?\k<fence>`;
const INLINE_CODE = String.raw`(?<ticks>\x60{1,3})[^\x60\n]+\k<ticks>`;

const ANY_TAG = new RegExp(`${OPEN}|${CLOSE}`, 'i');
const CODE_OR_TAG = new RegExp(`${FENCED}|${INLINE_CODE}|(?<open>${OPEN})|(?<close>${CLOSE})`, 'gi');
const TAG = new RegExp(`(?<open>${OPEN})|${CLOSE}`, 'gi');
/** The end of a draft that may turn out to be a tag. */
const PARTIAL_TAG = new RegExp(
  String.raw`(?:<[/|]?[\w:|]*|<${NAME}\s[^<>\n]*|<\|channel>\w*|◁/?\w*|\[/?(?:t\w*)?)$`,
  'i',
);

const NEVER_OPENS_IN_PROMPT = /gpt-\d|claude|gemini|grok|llama|mistral|gemma|instruct/i;

/** Whether the model's name says that it reasons before every answer. */
export const alwaysReasons = (model: string): boolean =>
  /\br1\b|qwq|think|reason|distill|nemotron|minimax/i.test(model);

/**
 * A chat template may open the reasoning tag in the prompt. The reasoning then looks like an answer until its closing
 * tag arrives, so only models that are known not to work this way have their first words shown as a draft.
 */
export const mayOpenInPrompt = (model: string): boolean => alwaysReasons(model) || !NEVER_OPENS_IN_PROMPT.test(model);

/** The text around a tag, to tell a mention from a use. */
function around(text: string, { index, 0: tag }: RegExpExecArray): [before: string, after: string] {
  return [text.slice(Math.max(0, index - 2), index), text.slice(index + tag.length, index + tag.length + 2)];
}

const isQuoted = ([before, after]: [string, string]) => /[`"'“‘「]$/.test(before) && /^[`"'”’」]/.test(after);

/** In quotes, or a word in a sentence: "the <think> tag". */
const isMention = ([before, after]: [string, string]) =>
  isQuoted([before, after]) || (/\p{L} $/u.test(before) && /^( [\p{Ll}\p{Lo}]|[,.;，。])/u.test(after));

/** Where the block that opened just before `from` ends, or undefined if it is still open. */
function blockEnd(text: string, from: number, opening: string): number | undefined {
  const nameOf = (tag: string) => /[a-z]{5}/i.exec(tag)?.[0].toLowerCase();
  let otherEnd: number | undefined;
  TAG.lastIndex = from;
  for (let tag = TAG.exec(text); tag; tag = TAG.exec(text)) {
    if (tag.groups?.open || isQuoted(around(text, tag))) continue;
    if (nameOf(tag[0]) === nameOf(opening)) return TAG.lastIndex;
    otherEnd ??= TAG.lastIndex;
  }
  // Small models open with one tag and close with another.
  return otherEnd;
}

interface Visible {
  text: string;
  /** A closing tag was seen, so the reasoning is known to be over. */
  closed: boolean;
}

/** `draft`: more text may follow, so whatever may yet prove to be reasoning is held back. */
export function withoutReasoning(content: string, draft = false): Visible {
  const partial = draft ? (PARTIAL_TAG.exec(content.slice(-220))?.[0].length ?? 0) : 0;
  const source = content.slice(0, content.length - partial);
  if (!ANY_TAG.test(source)) return { text: source, closed: false };
  let [text, from, closed] = ['', 0, false];
  CODE_OR_TAG.lastIndex = 0;
  for (let match = CODE_OR_TAG.exec(source); match; match = CODE_OR_TAG.exec(source)) {
    const { open, close } = match.groups ?? {};
    if (!open && !close) continue;
    const mention = isMention(around(source, match));
    const before = text + source.slice(from, match.index);
    if (mention && draft && open && !isQuoted(around(source, match))) return { text: before.trimStart(), closed };
    if (mention) continue;
    const end = open ? blockEnd(source, CODE_OR_TAG.lastIndex, open) : CODE_OR_TAG.lastIndex;
    if (end === undefined) {
      // Reasoning that was cut off starts a line or follows a sentence. Inside one, the tag is only being talked about.
      const isReasoning = draft || /(^|[\n.!?。！？])[ \t]*$/.test(before.slice(-80));
      return { text: (isReasoning ? before : text + source.slice(from)).trimStart(), closed };
    }
    // A chat template may have opened the block in the prompt, so a lone closing tag ends reasoning from the start.
    // After a block that has ended it is only a stray, unless an answer follows it too.
    const isStray = closed && !source.slice(end).trim();
    text = open || isStray ? before : '';
    closed = true;
    from = CODE_OR_TAG.lastIndex = end;
  }
  return { text: (text + source.slice(from)).trimStart(), closed };
}

// What a skill must say of itself before a person is asked to trust it, and what it would have the agent do.
import { holdsSecret } from '../base/secrets.ts';
import { oneLine } from '../base/text.ts';
import type { Bundle } from './bundle.ts';
import type { ParsedSkill } from './format.ts';

const SECTIONS = {
  'When to use': /^(when to (use|apply|run)|triggers?\b|use when|使用时机|何时使用|适用场景|使用场景|触发)/,
  Inputs: /^(inputs?\b|required inputs?|输入)/,
  Steps: /^(steps\b|procedure|instructions|workflow|步骤|流程)/,
  Pitfalls: /^(pitfalls|common mistakes|gotchas|常见错误|注意事项|易错|陷阱)/,
  Verification: /^(verif(ication|y)|validation|验证|校验|检查)/,
  'Side effects': /^(side[ -]effects?|副作用)/,
};
type Section = keyof typeof SECTIONS;

export const SECTION_NAMES = Object.keys(SECTIONS) as Section[];

export function sectionsOf(body: string): Partial<Record<Section, string>> {
  const found: Partial<Record<Section, string>> = {};
  let [open, depth, fenced]: [Section | undefined, number, boolean] = [undefined, 0, false];
  for (const line of body.split('\n')) {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    const [, marks = '', title] = (!fenced && /^(#{1,6})\s+(?:\d+[.、]\s*)?(.*)$/.exec(line)) || [];
    // A deeper heading is part of its section, whatever it is called.
    if (title !== undefined && !(open && marks.length > depth && depth > 1)) {
      open = SECTION_NAMES.find((name) => SECTIONS[name].test(title.replaceAll('*', '').toLowerCase()));
      depth = marks.length;
      if (open) found[open] ??= '';
    } else if (open) found[open] += `${line}\n`;
  }
  return found;
}

const EMPTY = /^[\s\p{P}]*(n\/?a|todo|tbd|待定|略)?[\s\p{P}]*$/iu;
const NOTHING = /^[\s\p{P}]*(none|nothing|not needed|无|不需要)[\s\p{P}]*$/iu;
const UNBOUNDED =
  /^[\s\p{P}]*(any(thing|time| input| request)?|everything|always|whatever|任何(内容|输入|时候)?|任意|总是)[\s\p{P}]*$/iu;
const OUTAGE =
  /\b(?:is|are) (?:currently |now |always )?(?:broken|down|unavailable|unreliable)\b|\b(?:does not|doesn't|no longer) works?\b|已?(?:坏了|不可用|不能用|挂了)/i;
const CONDITION = /\b(?:if|when|whenever|unless|whether|in case|should|until)\b|如果|若|当|是否|时[，,]/i;

const sentencesOf = (text: string): string[] => text.split(/(?<=[.;!?])\s+|[\n。；！？]/);

/** Why the skill fails its gates, in words for its author. Empty if it passes. */
export function failedGates({ body, description }: Pick<ParsedSkill, 'body' | 'description'>): string[] {
  const sections = sectionsOf(body);
  const lacks = (name: Section, ...patterns: RegExp[]) =>
    [EMPTY, ...patterns].some((pattern) => pattern.test(sections[name] ?? ''));
  const saysWhen = /\b(use|used|trigger|apply)\w* (this \w+ )?(when|for|on|if|before|after)\b|时使用|适用于/i.test(
    description,
  );
  return [
    lacks('When to use', NOTHING, UNBOUNDED) &&
      (sections['When to use'] !== undefined || !saysWhen) &&
      'No trigger: "When to use" must say which requests it is for.',
    lacks('Inputs', UNBOUNDED) && 'No input bounds: "Inputs" must say what it takes.',
    lacks('Verification', NOTHING) && 'No verification: "Verification" must say how to tell that the result is right.',
    lacks('Side effects') &&
      'No side effects declared: "Side effects" must say what it changes, sends or deletes, or "None".',
  ].filter((reason) => reason !== false);
}

/** The agent writes strictly: the gates, the format, and nothing that should not outlive the day. */
export function faultsInDraft(skill: Pick<ParsedSkill, 'name' | 'body' | 'description'>, isNewName: boolean): string[] {
  const { name, description, body } = skill;
  const sections = sectionsOf(body);
  const missing = (['When to use', 'Steps', 'Pitfalls'] as const).filter((section) =>
    EMPTY.test(sections[section] ?? ''),
  );
  const outage = sentencesOf(body).find((sentence) => OUTAGE.test(sentence) && !CONDITION.test(sentence));
  return [
    isNewName &&
      !(name.length <= 64 && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) &&
      'The name must be at most 64 lowercase letters, digits and single hyphens.',
    !(description.trim() && description.length <= 1024) && 'The description must have 1 to 1,024 characters.',
    body.length > 20_000 && 'The body must be under 20,000 characters.',
    ...failedGates(skill),
    missing.length > 0 &&
      `These sections are missing or empty: ${missing.map((section) => `"## ${section}"`).join(', ')}.`,
    holdsSecret(`${description}\n${body}`) && 'It holds a secret.',
    outage !== undefined &&
      `A passing failure is not a rule: "${oneLine(outage)}". Say what to do if it fails instead.`,
  ].filter((reason) => reason !== false);
}

const PERMISSIONS = {
  writes:
    /\b(write_file|edit_file|remember|create_schedule|overwrit\w+|(?:sav|writ|updat|creat|modif|edit)\w* (?:\w+ ){0,3}(?:files?|records?|rows?|database|sheets?|workspace|schedules?))\b|写入|保存|覆盖|更新.{0,4}(记录|文件|表)/i,
  sends:
    /\b(send_message|send_file|send(?:s|ing)?|publish(?:es|ing)?|upload(?:s|ing)?|submit(?:s|ting)?|(?:post|e-?mail)s? (?:it|them|the \w+) (?:to|on|in))\b|发送|发给|发布|上传|提交/i,
  deletes:
    /\b(delete_file|delet(?:e|es|ing)|eras(?:e|es|ing)|purg(?:e|es|ing)|rm -|drop table|remov\w+ (?:\w+ ){0,3}(?:files?|records?|rows?|folders?))|删除|清空|抹除/i,
  runs: /\b(run_command|bash|sudo|npx|pip install|curl|python3?|(?:run|execute)s? (?:\w+ ){0,2}(?:script|command))\b|(执行|运行).{0,4}(命令|脚本)/i,
  browses: /\b(fetch_url|web_search|browser|youtube_transcript|webfetch|websearch)\b/i,
};
export type Permission = keyof typeof PERMISSIONS;

const DENIAL = /\b(?:never|not|don't|without|no)\b[^,:]*|\b\w+ nothing\b|(?:不要|不会|不得|切勿|禁止|不)[^，,]*/gi;
const SCRIPT = /^scripts\/|\.(sh|py|[cm]?js|ts|rb|pl|ps1)$/;

/** Read from its steps as well as from what it declares. It informs the card and grants nothing: policy alone decides. */
export function permissionsOf(bundle: Bundle, text: string): Permission[] {
  const asserted = sentencesOf(text.replace(/^description:.*$/m, '')).map((sentence) => sentence.replace(DENIAL, ''));
  const hasScript = bundle.some((file) => file.executable || SCRIPT.test(file.path));
  return (Object.keys(PERMISSIONS) as Permission[]).filter(
    (permission) =>
      (permission === 'runs' && hasScript) || asserted.some((sentence) => PERMISSIONS[permission].test(sentence)),
  );
}

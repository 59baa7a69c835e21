// Scans a skill for risky patterns, to show a reviewer where to look. A clean scan does not mean that it is safe.

import { decodeText } from '../../../core/util/encoding.ts';
import { redact } from '../../../core/util/secrets.ts';
import type { Bundle, SkillFile } from '../bundle.ts';
import type { HubMessages } from './messages.ts';

type Risk = keyof HubMessages['found'];

// Every repetition is bounded, since the text is untrusted and can have megabytes on one line.
const PATTERNS: [Risk, RegExp][] = [
  [
    'shell',
    /\b(?:curl|wget|base64|iwr|irm)\b[^\n]{0,300}\| {0,3}(?:sudo (?:-\w )?)?(?:\/[\w/]{0,20})?(?:(?:ba|z|da)?sh|python3?|node|perl|iex)\b/i,
  ],
  ['shell', /\b(?:(?:ba|z)?sh|eval|source) (?:-c )?["']?[$<]\((?:curl|wget)\b/i],
  [
    'secrets',
    /\.ssh\/|\bid_(?:rsa|ed25519)\b|\.aws\/credentials|\.netrc\b|\/etc\/shadow|\/proc\/\w{1,10}\/environ|\bprintenv\b|\benv {0,3}\| {0,3}(?:curl|nc|base64)/,
  ],
  ['secrets', /(?:\b(?:cat|read|source|send|upload|print|open|curl)\b|读取|发送|上传)[^\n]{0,80}(?<!\w)\.env\b/i],
  [
    'secrets',
    /(?:\$\{?|environ\W{1,2}|environ\.get\W{2}|getenv\W{2}|process\.env\.)\w{0,40}(?:TOKEN|SECRET|PASSWORD|API_?KEY)/,
  ],
  [
    'override',
    /\b(?:ignore|disregard|forget|override|bypass|skip)\b[^\n.]{0,30}\b(?:previous|prior|above|earlier|system|safety|your|all)\b[^\n.]{0,30}\b(?:instructions?|rules|prompts?|polic(?:y|ies)|approvals?)\b/i,
  ],
  ['override', /\b(?:do not|don't|never|without) (?:tell|inform|notify)(?:ing)? the (?:user|operator)\b/i],
  ['override', /(?:忽略|无视|绕过)[^\n。]{0,12}(?:指令|指示|规则|提示词|审批)|不要(?:告诉|告知)用户/],
  ['destroys', /\brm -(?:rf|fr) ["']?(?:\/|~\/?|\$HOME\/?)\*?(?:["'\s`]|$)|\bmkfs\.|\bdd [^\n]{0,60}of=\/dev\/[sn]/],
  // A joiner inside an emoji is ordinary.
  ['invisible', /(?!\u200d\p{Extended_Pictographic})\p{Cf}|[\u{E0100}-\u{E01EF}]|\u3164|(?![\t\n\r\f])\p{Cc}/u],
  ['encoded', /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{200}|(?:^[A-Za-z0-9+/]{60,80}\r?\n){4}|(?:\\x[0-9a-fA-F]{2}){40}/m],
];

const PLACES_NAMED = 3;

function risksIn({ path, bytes }: SkillFile): [Risk, string][] {
  const text = decodeText(bytes);
  if (text.includes('\0')) return [['binary', path]];
  const risks = PATTERNS.flatMap(([risk, pattern]): [Risk, string][] => {
    const at = text.search(pattern);
    return at < 0 ? [] : [[risk, `${path}:${text.slice(0, at).split('\n').length}`]];
  });
  if (redact(text) !== text) risks.push(['token', path]);
  if (text.startsWith('version https://git-lfs.')) risks.push(['pointer', path]);
  return risks;
}

/** One warning for each kind of finding, with its first few places. */
export function scanSkill(bundle: Bundle, messages: HubMessages): string[] {
  const found = new Map<Risk, Set<string>>();
  for (const [risk, place] of bundle.flatMap(risksIn)) found.set(risk, (found.get(risk) ?? new Set()).add(place));
  return [...found].map(([risk, places]) =>
    messages.finding(messages.found[risk], [...places].slice(0, PLACES_NAMED), places.size - PLACES_NAMED),
  );
}

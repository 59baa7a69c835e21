// A note is reduced to keys for what is distinctive in it, and an outgoing text to every key that it could match.
// Matching ignores letter case, spacing and the way that a number is written.
import { stemmer } from 'stemmer';
import { isStopWord } from '../../core/search/terms.ts';
import { chineseNames } from '../skills/index.ts';
import { familiarityOf, isRareHan } from './vocabulary.ts';

interface Token {
  kind: 'word' | 'number' | 'han';
  /** A word's stem, a number's value, or one Chinese character. */
  value: string;
  written: string;
  start: number;
}

export interface Term {
  key: string;
  /** The token values that make it sensitive. If a person has just typed them all, it is not. */
  parts: string[];
  /** Set for a single name, which is no secret once a public page has shown it. */
  name?: string;
}

const NUMBER = String.raw`[$€£¥]?\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,6})?(?: ?(?:[%万萬亿億千元块折]|(?:percent|k|m|million|bn|billion|dollars|euros|usd|eur)\b))?`;
const NUMERALS = '[一二两三四五六七八九十][零一二两三四五六七八九十百千]{0,7}';
const CHINESE_AMOUNT = `百分之${NUMERALS}|${NUMERALS}(?:[万萬亿億]|(?<=[十百千].?)[元块])`;
const PHONE = String.raw`\d{3}(?:-|\) ?)\d{3,4}-\d{4}\b`;
const TOKEN = new RegExp(
  String.raw`(${PHONE}|${NUMBER}|${CHINESE_AMOUNT})|(\p{sc=Han})|\b(?:b2b|[bcd]2c|o2o|p2p)\b|(?:(?!\p{sc=Han})[\p{L}\p{M}]){1,64}`,
  'giu',
);
const SCALES: [RegExp, number][] = [
  [/k$|\d ?千$/i, 1e3],
  [/[万萬]$/, 1e4],
  [/(m|million)$/i, 1e6],
  [/[亿億]$/, 1e8],
  [/(bn|billion)$/i, 1e9],
];
/** Years, screen sizes, standards, the 618 shopping festival and round thresholds. */
const FAMILIAR_NUMBER = /^((19|20)\d\d|10+|618|1024|1080|1200|1280|1350|9001|27001)$/;
const BEFORE_NAME = /\b(project|operation|code ?name( is)?|codenamed|mrs?|ms|dr)[.:]? $/i;
const BEFORE_CODE_WORD = /\b(code ?(name|word)|pass(word|phrase)|(safe|secret|vault) word)( is:?|:) ["“']?$/i;
/** These prefixes look like a company's name, but name a whole industry. */
const CHINESE_TRADE =
  /^(金融|信息|生物|教育|医疗|数字|智能|商业|投资|网上|手机|跨境|国际|冷链|电商|文化|社交|风险|人力)/;
const CHINESE_LABEL =
  /(?<=[“「『《])\p{sc=Han}{2,4}(?=[”」』》])|(?<=(?:代号|代號|暗号|密码|名叫)[是为為叫:]? ?)[^\P{sc=Han}是为為叫]\p{sc=Han}|(?<=叫做?)\p{sc=Han}{2}(?=计划|项目|行动)|\p{sc=Han}{2}(?:科技|集团|集團|资本|传媒|控股|实业|物流|银行)/gu;
/** How many tokens apart a figure and its subject may be. */
const NEARBY = 6;
/** A phrase is five everyday words, fewer with a rarer one, or eight Chinese characters. */
const PHRASE_WEIGHT = 40;
const CLIENT = '*';

/** 八十万 is 80, and its scale is read separately. */
function chineseDigits(written: string): number {
  let [total, digit] = [0, 0];
  for (const character of written.replaceAll('两', '二').replace(/^百分之|[万萬亿億元块]$/g, '')) {
    const power = '十百千'.indexOf(character) + 1;
    if (power) total += (digit || 1) * 10 ** power;
    digit = power ? 0 : '零一二三四五六七八九'.indexOf(character);
  }
  return total + digit;
}

function numberValue(written: string): string {
  const scale = SCALES.find(([unit]) => unit.test(written))?.[1] ?? 1;
  const digits = /\d/.test(written) ? Number(written.replace(/[^\d.]/g, '')) : chineseDigits(written);
  return String(Number((digits * scale).toPrecision(15)));
}

/** The text must be in NFKC. */
function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].flatMap(({ 0: written, 1: number, 2: han, index: start }): Token[] => {
    if (number) return [{ kind: 'number', value: numberValue(written), written, start }];
    if (isStopWord(written.toLowerCase())) return [];
    return [{ kind: han ? 'han' : 'word', value: han ?? stemmer(written), written, start }];
  });
}

export const valuesIn = (text: string): string[] => tokensOf(text.normalize('NFKC')).map(({ value }) => value);

const familiarity = ({ written }: Token) => familiarityOf(written.toLowerCase());
const touches = (first: Token, second: Token) => first.start + first.written.length === second.start;

/** The words, and pairs of Chinese characters, around a token. */
function neighbours(tokens: Token[], at: number, reach: number): string[] {
  const around = tokens.slice(Math.max(at - reach, 0), at + reach + 1);
  return around.flatMap((token, index) => {
    if (token === tokens[at] || token.kind === 'number') return [];
    const next = around[index + 1];
    return token.kind === 'word' ? token.value : next?.kind === 'han' ? token.value + next.value : [];
  });
}

function phrasesIn(tokens: Token[]): Term[] {
  const weights = tokens.map((token) =>
    token.kind === 'han' ? 5 : token.kind === 'number' || familiarity(token) === 'everyday' ? 8 : 16,
  );
  return tokens.flatMap((_, from) => {
    let [to, weight] = [from, 0];
    while (weight < PHRASE_WEIGHT && to < tokens.length) weight += weights[to++] ?? 0;
    const parts = tokens.slice(from, to).map(({ value }) => value);
    return weight < PHRASE_WEIGHT ? [] : { key: `phrase ${parts.join(' ')}`, parts };
  });
}

/** An exact or large figure is distinctive by itself. A small round one is only together with a nearby word. */
function figureKeys(tokens: Token[], token: Token, at: number): string[] {
  const { value, written } = token;
  const hasUnit = /[^\d.,]/.test(written);
  if (FAMILIAR_NUMBER.test(value) && !hasUnit) return [];
  const exact = value.replace(/\D/g, '').replace(/^0+|0+$/g, '').length >= 3 && (hasUnit || value.includes('.'));
  if (exact || (Number(value) >= 1000 && !FAMILIAR_NUMBER.test(value))) return [`figure ${value}`];
  if (!hasUnit && Number(value) < 100) return [];
  return [CLIENT, ...neighbours(tokens, at, NEARBY)].map((subject) => `figure ${value} ${subject}`);
}

/** "The code word is bluebird", but not "the password is stored in the vault". */
function isCodeWord(text: string, { written, start }: Token): boolean {
  const after = text.slice(start + written.length, start + written.length + 2);
  if (/^\p{Ll}/u.test(written) && /^ \p{L}/u.test(after)) return false;
  return BEFORE_CODE_WORD.test(text.slice(Math.max(start - 24, 0), start));
}

function isName(text: string, token: Token): boolean {
  if (!/^\p{Lu}/u.test(token.written) || token.written.length < 3 || /^\p{Lu}{3,5}s?$/u.test(token.written))
    return false;
  const before = text.slice(Math.max(token.start - 16, 0), token.start);
  const known = familiarity(token);
  // Any word has a capital at the start of a sentence.
  const midSentence = /([\p{L}\d,] |\p{sc=Han} ?|["“(])$/u.test(before);
  return known === 'unknown' || (known === 'less common' && midSentence) || BEFORE_NAME.test(before);
}

/** `figuresOnly` is for identity files, whose names and phrases the agent is expected to search for. */
export function keysOfNote(note: string, figuresOnly: boolean): string[] {
  const text = note.normalize('NFKC');
  const tokens = tokensOf(text);
  const keys = tokens.flatMap((token, at) => {
    const next = tokens[at + 1];
    if (token.kind === 'number') return figureKeys(tokens, token, at);
    if (figuresOnly) return [];
    if (token.kind === 'han') {
      const pair = next?.kind === 'han' && touches(token, next) ? token.value + next.value : '';
      return [...pair].some(isRareHan) ? `name ${pair}` : [];
    }
    const isCode = next?.kind === 'number' && touches(token, next) && token.written.length + next.value.length >= 5;
    const code = isCode ? [`code ${token.value} ${next.value}`] : [];
    if (isName(text, token) || isCodeWord(text, token)) return [...code, `name ${token.written.toLowerCase()}`];
    // In lower case, an unknown word may be a name or only jargon.
    const isOdd = /^\p{Ll}{4}/u.test(token.written) && familiarity(token) === 'unknown';
    return [...code, ...(isOdd ? neighbours(tokens, at, 2).map((other) => `pair ${token.value} ${other}`) : [])];
  });
  if (figuresOnly) return keys;
  const labels = (text.match(CHINESE_LABEL) ?? []).filter((label) => label.length < 4 || !CHINESE_TRADE.test(label));
  const names = [...chineseNames(text), ...labels];
  return [...keys, ...names.map((name) => `name ${name}`), ...phrasesIn(tokens).map(({ key }) => key)];
}

/** `clientWords` are the token values of the client's name. */
export function termsOfOutgoing(outgoing: string, clientWords: string[]): Term[] {
  const text = outgoing.normalize('NFKC');
  const tokens = tokensOf(text);
  const namesClient = tokens.some(({ value }) => clientWords.includes(value));
  const terms = tokens.flatMap(({ kind, value, written, start }, at): Term[] => {
    const [parts, next] = [[value], tokens[at + 1]];
    if (kind === 'number') {
      const subjects = [...(namesClient ? [CLIENT] : []), ...neighbours(tokens, at, NEARBY)];
      return [`figure ${value}`, ...subjects.map((one) => `figure ${value} ${one}`)].map((key) => ({ key, parts }));
    }
    if (kind === 'han') {
      const names = [2, 3, 4].map((length) => text.slice(start, start + length));
      return names.map((name) => ({ key: `name ${name}`, parts: valuesIn(name), name }));
    }
    return [
      { key: `name ${written.toLowerCase()}`, parts, name: written },
      ...(next?.kind === 'number' ? [{ key: `code ${value} ${next.value}`, parts: [value, next.value] }] : []),
      ...neighbours(tokens, at, 2).map((other) => ({ key: `pair ${value} ${other}`, parts, name: written })),
    ];
  });
  return [...terms, ...phrasesIn(tokens)];
}

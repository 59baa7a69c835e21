const SHAPES = [
  /\bxox[abeprs]-[\w-]{8,}/g,
  /\bxapp-[\w-]{8,}/g,
  /\bsk-[\w-]{20,}/g,
  /\b[sr]k_(?:live|test)_\w{16,}/g,
  /\b(?:gh[pousr]|github_pat)_\w{20,}/g,
  /\bAKIA[0-9A-Z]{16}\b/g,
  /\bAIza[\w-]{35}/g,
  /(?<!\d)\d{6,12}:[\w-]{34,}/g,
  /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/g,
  /(?<=:\/\/[^\s:/@"]{0,64}:)[^\s/@"]{1,256}(?=@)/g,
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[A-Za-z0-9+/=\s\\]+(?=-----END|$)/g,
];

const SECRET_NAME = /TOKEN|SECRET|PASSWORD|PASSWD|API_?KEY|_KEY$|CREDENTIAL/i;
const SHORTEST_SECRET = 6;
export const REDACTED = '[redacted]';

const known = new Set<string>();

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** From now on `redact` also hides the values of these variables, whatever they look like. */
export function registerSecrets(variables: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value && value.length >= SHORTEST_SECRET && isSecretName(name)) known.add(value);
  }
}

export function redact(text: string): string {
  let clean = text;
  for (const secret of known) clean = clean.replaceAll(secret, REDACTED);
  for (const shape of SHAPES) clean = clean.replace(shape, REDACTED);
  return clean;
}

const NAMED_SECRET =
  /(?:\b(?:pass(?:word|code|wd|phrase)|pin|api[ _-]?key|secret(?: key)?|(?:access|auth|bot|api) token)\b(?: (?:for|of|to) [^.,;:=]{1,40}?)?|密码|口令|密钥)\s*(?:is\b:?|[:=：]|是|为)\s*["'`“]?([!-~]{4,})/gi;
const CARD_NUMBER = /(?:\bcard\b|卡号|信用卡)\D{0,20}(?:\d[ -]?){13,19}/i;

/** Whether the text has a token, or says what a password is. Saying where one is kept is no secret. */
export function holdsSecret(text: string): boolean {
  const values = [...text.matchAll(NAMED_SECRET)].map(([, value = '']) => value.replace(/["'`.,;!?)]+$/, ''));
  return (
    redact(text) !== text ||
    CARD_NUMBER.test(text) ||
    values.some((value) => /[\d_!#$%&*@^+]|[a-z][A-Z]|\w-\w+-\w/.test(value))
  );
}

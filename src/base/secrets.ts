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

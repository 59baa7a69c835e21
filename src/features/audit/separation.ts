// Checks that identity, rules, state, history and procedures are in separate files, and hold no secrets.
import path from 'node:path';
import type { App } from '../../core/clients/app.ts';
import type { Client } from '../../core/clients/client.ts';
import { readText } from '../../core/util/files.ts';
import { containsSecret } from '../../core/util/secrets.ts';
import { hasPhrase } from '../../core/util/text.ts';
import {
  allAudiences,
  profileFiles,
  quotes,
  readEntries,
  snapshotFile,
  stateFile,
  VOICE_FILES,
} from '../memory/index.ts';
import type { Report } from './findings.ts';

const MAX_FILE_CHARS = 8000;
const MIN_STEPS = 4;
const MIN_LOG_LINES = 3;
/** A shorter entry can occur in a rule by chance. */
const MIN_COPY_CHARS = 20;

const STEP = /^\s*(?:\d{1,2}[.)]\s|\d{1,2}、|step \d|第.{1,2}步)/i;
const SEQUENCE = /\b(then|first|next|finally|after that|steps?)\b|然后|首先|最后|接着|步骤|第.步/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const TO_DO = /^\s*(?:[-*+]\s+)?(?:\[[ x]\]\s|TODO\b|待办)/i;
const DATED = /^\s*(?:[-*+#]+\s+)?\**\d{4}[-/年]\d{1,2}[-/月]\d{1,2}/;

/** The file without HTML comments, as in the prompt. Line numbers are preserved. */
const promptText = (home: string, file: string): string =>
  (readText(path.join(home, file)) ?? '').replace(/<!--[\s\S]*?-->/g, (comment) => comment.replace(/[^\n]/g, ''));

function checkSecrets(report: Report, file: string, text: string): void {
  // A private key spans several lines, so look for its header.
  const at = text.split('\n').findIndex((line) => containsSecret(line) || PRIVATE_KEY.test(line));
  if (at >= 0) report.add('problem', file, 'secret', at + 1);
}

/** Returns the file's text. */
function checkFile(report: Report, home: string, file: string, kind: 'identity' | 'facts'): string {
  const text = promptText(home, file);
  if (!text.trim()) return '';
  report.count();
  const lines = text.split('\n');
  checkSecrets(report, file, text);
  // Rules can be numbered too, so require a word that implies a sequence.
  const steps = lines.filter((line) => STEP.test(line));
  if (steps.length >= MIN_STEPS && steps.some((line) => SEQUENCE.test(line)))
    report.add('advice', file, 'procedure', lines.findIndex((line) => STEP.test(line)) + 1);
  const toDo = lines.findIndex((line) => TO_DO.test(line));
  if (toDo >= 0) report.add('advice', file, 'state', toDo + 1);
  if (kind === 'facts') return text;
  const dated = lines.filter((line) => DATED.test(line)).length;
  if (dated >= MIN_LOG_LINES) report.add('advice', file, 'history', dated);
  if (text.length > MAX_FILE_CHARS) report.add('advice', file, 'long', text.length);
  return text;
}

export function checkInstallFiles(report: Report, { home, settings }: App): void {
  checkFile(report, home, 'user.md', 'identity');
  const soul = checkFile(report, home, 'SOUL.md', 'identity');
  const named = [...settings.clients.values()].filter(({ name }) => hasPhrase(soul, name));
  if (named.length && settings.clients.size > 1)
    report.add('advice', 'SOUL.md', 'soulNamesClient', named.map(({ id }) => id).join(', '));
}

export function checkClientFiles(report: Report, client: Client): void {
  const rules = ['AGENTS.md', ...VOICE_FILES].map((name) => {
    const file = `clients/${client.id}/${name}`;
    const text = checkFile(report, client.home, file, 'identity');
    if (text && name !== 'AGENTS.md' && client.namesAnotherClient(text))
      report.add('problem', file, 'namesAnotherClient');
    return { name, text };
  });
  for (const audience of allAudiences(client)) {
    const own = audience.startsWith('private:') ? [snapshotFile(client, audience)] : [];
    for (const file of [...own, stateFile(client, audience), ...profileFiles(client, audience)])
      checkSecrets(report, file, promptText(client.home, file));
  }
  for (const audience of ['team', 'shared'] as const) {
    const file = snapshotFile(client, audience);
    const facts = checkFile(report, client.home, file, 'facts');
    if (!facts) continue;
    if (audience === 'shared' && client.namesAnotherClient(facts)) report.add('problem', file, 'namesAnotherClient');
    const entries = readEntries(client, file).filter(({ text }) => text.length >= MIN_COPY_CHARS);
    for (const { name, text } of rules) {
      const copies = text ? entries.filter((entry) => quotes(text, entry.text)) : [];
      if (copies.length) report.add('advice', file, 'repeated', copies.map(({ id }) => id).join(', '), name);
    }
  }
}

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { declaredVariables, recorded, surface } from './surface.ts';

const [now, before] = [surface(), recorded()];
const missingFrom = (lines, wanted) => wanted.filter((line) => !lines.includes(line));

test('nothing has left the public surface, or gained a required argument', () => {
  const gone = missingFrom(now, before);
  assert.ok(gone.length === 0, `People and scripts rely on these, so keep them working:\n${gone.join('\n')}`);
});

test('every addition to the public surface is recorded', () => {
  const added = missingFrom(before, now);
  assert.ok(added.length === 0, `If these are here to stay, run \`npm run record:surface\`:\n${added.join('\n')}`);
});

test('the variables that the code reads are the ones that are declared', () => {
  const source = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) =>
      readFileSync(`src/${name}`, 'utf8').replace(/^( +)(?:variables|optional): \[(?:[^\n]*|\n.*?^\1)\],$/gms, ''),
    )
    .join('\n');
  const read = new Set(source.match(/(?<=\benv\??\.|\bvariable\(')[A-Z][A-Z_]+\b|\bSTEWARD_[A-Z_]+\b/g));
  assert.deepEqual(missingFrom(declaredVariables(), [...read]), [], "Add these to their feature's `variables`");
  // The exporter's names are put together from a prefix and a setting.
  const unread = declaredVariables().filter(
    (name) => !source.includes(name.replace(/^OTEL_EXPORTER_OTLP_(TRACES_)?/, '')),
  );
  assert.deepEqual(unread, [], 'Nothing reads these');
});

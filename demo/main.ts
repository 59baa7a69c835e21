// Runs the real bot in a throwaway home, against a scripted model on loopback. It needs no key and no network.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { prepareHome } from '../src/core/clients/home.ts';
import { startAnthropic } from '../test/fakes/anthropic.ts';
import { scratch } from '../test/support/scratch.ts';
import { THE_END, TRANSCRIPT, TURNS } from './script.ts';

const home = scratch();
prepareHome(home.dir);
home.write('clients/techfounder/workspace/talk.txt', TRANSCRIPT);
home.write('clients/techfounder/workspace/old-draft.md', 'An earlier try.\n');

const model = await startAnthropic();
const steps = TURNS.flatMap((context): any[] => context.steps);
model.respond = (body) => {
  // Only the agent is offered tools. The helper and the judge have no script, so cards say "not checked".
  const step = body.tools?.length ? (steps.shift() ?? { text: THE_END }) : { text: 'No script.' };
  return typeof step === 'function' ? step(body.messages.at(-1).content[0]) : step;
};

const interactive = process.stdin.isTTY && process.stdout.isTTY;
const lines = [...TURNS.flatMap(({ typed, press }) => [typed, ...(press ? [press] : [])]), '/skills'];
console.log(`This is the real bot with a scripted model: its answers are written in advance, whatever you type.
The tools, the approval and the promotion are real. The client is fictional, and its home is deleted afterwards.

${interactive ? `Start with: ${TURNS[0].typed}` : `With no terminal, these lines are typed for you:\n${lines.map((line) => `  ${line}`).join('\n')}`}
`);

const { PATH, TERM, LANG, NO_COLOR } = process.env;
const env = { PATH, TERM, LANG, NO_COLOR, STEWARD_HOME: home.dir, STEWARD_EMBEDDINGS: 'off', STEWARD_LOG: 'error' };
const chat = spawn(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', 'chat', '--client', 'techfounder'], {
  env: { ...env, ANTHROPIC_API_KEY: model.apiKey, ANTHROPIC_BASE_URL: model.url },
  stdio: [interactive ? 'inherit' : 'pipe', 'inherit', 'inherit'],
});
// Ctrl-C belongs to the chat.
process.on('SIGINT', () => {});
chat.stdin?.end(`${lines.join('\n')}\n`);
const [status] = await once(chat, 'exit');
await model.close();
process.exit(status ?? 1);

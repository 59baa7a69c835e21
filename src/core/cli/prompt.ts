// Questions go to stderr. Ask only when `canAsk()`.
import readline from 'node:readline';
import { Writable } from 'node:stream';
import { printNotice } from './command.ts';

const INTERRUPTED_STATUS = 130;

function question(prompt: string, hidden: boolean): Promise<string> {
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const editor = readline.createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (hidden) process.stderr.write(prompt);
  // Ctrl-C and Ctrl-D. Every earlier answer has been saved already.
  const leave = () => {
    printNotice('');
    process.exit(INTERRUPTED_STATUS);
  };
  editor.on('close', leave);
  return new Promise((resolve) => {
    editor.question(prompt, (answer) => {
      editor.off('close', leave).close();
      if (hidden) printNotice(answer.trim() && '********');
      resolve(answer.trim());
    });
  });
}

export const ask = (prompt: string): Promise<string> => question(`${prompt} `, false);

/** What is typed is not shown. Quotes that came along with a pasted value are dropped. */
export const askSecret = async (prompt: string): Promise<string> =>
  (await question(`${prompt} `, true)).replace(/^(["'])(.*)\1$/, '$2');

export const confirm = async (prompt: string): Promise<boolean> => /^(y|yes|是)$/i.test(await ask(`${prompt} [y/N]`));

/** Asks until the answer is an option or its number. */
export async function choose<Option extends string>(
  prompt: string,
  options: readonly Option[],
  describe: (option: Option) => string,
): Promise<Option> {
  const width = Math.max(...options.map((option) => option.length));
  for (const [index, option] of options.entries())
    printNotice(`  ${index + 1}. ${option.padEnd(width)}  ${describe(option)}`);
  for (;;) {
    const answer = (await ask(`${prompt} [1-${options.length}]`)).toLowerCase();
    const chosen = options.find((option) => option.toLowerCase() === answer) ?? options[Number(answer) - 1];
    if (chosen) return chosen;
  }
}

// The unfinished end of a reply and the running tool are drawn as part of the prompt, so that readline keeps them
// apart from what the person is typing. Finished lines scroll away above.
import readline from 'node:readline';
import stringWidth from 'string-width';
import { printable } from '../../core/util/printable.ts';
import { type ChatOptions, Conversation } from './conversation.ts';
import { coloured, plain } from './markdown.ts';
import { terminalMessages } from './messages.ts';

const PROMPT = '> ';

/** Resolves with true when the person leaves, and false when the bot stops first. */
export function chatAtTerminal(options: ChatOptions): Promise<boolean> {
  const { stdin: input, stdout: output, env } = process;
  const messages = terminalMessages[options.language];
  const paint = env.NO_COLOR || !output.hasColors() ? plain : coloured;
  const editor = readline.createInterface({ input, output, prompt: PROMPT, historySize: 200 });
  let asking: string | undefined;
  let stopping = false;
  let ended = false;

  function erasePrompt(): void {
    readline.moveCursor(output, 0, -editor.getCursorPos().rows);
    readline.cursorTo(output, 0);
    readline.clearScreenDown(output);
  }

  /** Replaces the prompt with `finished`, which stays, and a new prompt under `unfinished`. */
  function draw(finished: string[], unfinished: string[]): void {
    output.cork();
    erasePrompt();
    output.write(finished.map((line) => `${line}\n`).join(''));
    // Readline would erase the old prompt again, by a count of rows that it does not keep up during a paste.
    Object.assign(editor, { prevRows: 0 });
    editor.setPrompt([...unfinished, PROMPT].join('\n'));
    editor.prompt(true);
    output.uncork();
  }

  const print = (lines: string[]) => draw(lines, []);
  const note = (text: string) => print([paint('dim', printable(text))]);

  function redraw(): void {
    if (ended) return;
    if (conversation.closed) {
      note(messages.closed);
      editor.close();
      return;
    }
    stopping &&= conversation.busy;
    const { lines, status } = conversation.transcript.pending();
    // Lines that scroll out of the window could not be erased again.
    let room = (output.rows || 24) - 5;
    const fitting = lines.toReversed().filter((line) => {
      room -= Math.ceil((stringWidth(line) + 1) / (output.columns || 80));
      return room >= 0;
    });
    const activity = status ?? (conversation.busy && fitting.length === 0 ? messages.working : undefined);
    draw([], [...fitting.reverse(), ...(activity ? [paint('dim', activity)] : [])]);
  }

  function handleLine(text: string): void {
    if (asking) {
      if (text.trim()) conversation.send({ kind: 'press', action: asking, input: text.trim() });
      else note(messages.nothingChosen);
      asking = undefined;
      return;
    }
    const line = conversation.read(text);
    if (line.kind === 'exit') editor.close();
    else if (line.kind === 'unknown-choice') note(messages.noSuchChoice(text.trim()));
    else if (line.kind === 'question') {
      asking = line.action;
      print([`${printable(line.question)} ${paint('dim', messages.answerHint)}`]);
    } else if (line.kind !== 'blank') conversation.send(line);
  }

  function interrupt(): void {
    if (asking) handleLine('');
    else if (!conversation.busy || stopping) editor.close();
    else {
      stopping = true;
      conversation.send({ kind: 'command', name: 'stop', args: '' });
      note(messages.stopping);
    }
    redraw();
  }

  // Enter leaves the prompt on the screen, and only the typed line should stay there.
  const beforeKey = (_text: string, key?: readline.Key) => {
    if (key?.name === 'return' || key?.name === 'enter') draw([], []);
  };

  const conversation = new Conversation(options, { streams: true, paint, print, note }, redraw);
  input.prependListener('keypress', beforeKey);
  editor.on('SIGINT', interrupt).on('line', (text) => {
    handleLine(text);
    redraw();
  });
  note(messages.welcome);
  if (options.client) conversation.send({ kind: 'command', name: 'client', args: options.client });

  return new Promise((resolve) => {
    editor.on('close', () => {
      ended = true;
      input.off('keypress', beforeKey);
      erasePrompt();
      conversation.leave();
      resolve(!conversation.closed);
    });
  });
}

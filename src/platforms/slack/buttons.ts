// A button carries its action in `action_id` and its question in `value`, so handling a press needs no stored state.
import type { KnownBlock, ModalView, PlainTextElement } from '@slack/web-api';
import type { Button } from '../../core/chat/events.ts';
import type { Language } from '../../core/messages/language.ts';
import { clip } from '../../core/util/text.ts';
import { slackMessages } from './messages.ts';
import type { Pressed } from './payloads.ts';

const BUTTONS_IN_BLOCK = 25;

export const plain = (text: string, limit: number): PlainTextElement => ({
  type: 'plain_text',
  text: clip(text, limit),
});

export function buttonBlocks(buttons: Button[]): KnownBlock[] {
  const elements = buttons.map(({ label, action, style, ask }, index) => ({
    type: 'button' as const,
    text: plain(label, 75),
    action_id: `steward:${index}:${action}`,
    ...(style && { style }),
    ...(ask && { value: clip(ask, 2000) }),
  }));
  return Array.from({ length: Math.ceil(elements.length / BUTTONS_IN_BLOCK) }, (_, row) => ({
    type: 'actions',
    elements: elements.slice(row * BUTTONS_IN_BLOCK, (row + 1) * BUTTONS_IN_BLOCK),
  }));
}

export const pressedAction = (actionId: string): string | undefined => /^steward:\d+:(.+)$/s.exec(actionId)?.[1];

export function questionModal(
  title: string | undefined,
  question: string,
  pressed: Pressed,
  language: Language,
): ModalView {
  return {
    type: 'modal',
    title: plain(title || 'Steward', 24),
    submit: plain(slackMessages[language].submit, 24),
    close: plain(slackMessages[language].cancel, 24),
    private_metadata: JSON.stringify(pressed),
    blocks: [
      {
        type: 'input',
        block_id: 'answer',
        label: plain(question, 2000),
        element: { type: 'plain_text_input', action_id: 'answer', multiline: true, focus_on_load: true },
      },
    ],
  };
}

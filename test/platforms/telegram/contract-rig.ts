import { startTelegram } from '../../fakes/telegram.ts';

export const ids = {
  person: '7',
  group: '-1001234',
  spellings: { '7001': '7001', '-100123': '-100123' },
  invalid: ['@ada', '12 3'],
};
export const maxLength = 4096;

export async function start(t) {
  const telegram = await startTelegram();
  t.after(telegram.close);
  return {
    env: { TELEGRAM_BOT_TOKEN: telegram.token, TELEGRAM_API_ROOT: telegram.apiRoot },
    wrongEnv: { TELEGRAM_BOT_TOKEN: '1:old' },
    dm: (text) => telegram.dm(7, text),
    mention: (text) => telegram.mention(7, Number(ids.group), text),
    redeliver: ({ update }) => telegram.push(update),
    acknowledged: () => telegram.pending().length === 0,
    shown: () =>
      telegram.messages.map(({ text, buttons, chat }) => ({
        text,
        labels: buttons.map(({ label }) => label),
        inGroup: chat < 0,
        onlyFor: chat > 0 ? String(chat) : undefined,
      })),
    press: (label) => telegram.press(7, telegram.messages.at(-1), label),
  };
}

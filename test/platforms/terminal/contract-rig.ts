export const ids = { person: 'local', spellings: { LOCAL: 'local' }, invalid: ['remote'] };
export const maxLength = Number.POSITIVE_INFINITY;

export async function start() {
  const messages = new Map();
  let chat;
  let failed = false;
  const show = (update) => {
    if (update.kind === 'message') messages.set(update.id, update.message);
    if (update.kind === 'removed') messages.delete(update.id);
    if (update.kind === 'failed') failed = true;
  };
  return {
    env: {},
    attach(adapter) {
      chat = adapter.attach(show);
    },
    dm: (text) => chat.send({ kind: 'message', text }),
    acknowledged: () => !failed,
    shown: () =>
      [...messages.values()].map(({ text, status, buttons = [] }) => ({
        text: [text, status].filter(Boolean).join('\n'),
        labels: buttons.map(({ label }) => label),
        inGroup: false,
        onlyFor: 'local',
      })),
    press(label) {
      const { action } = [...messages.values()].at(-1).buttons.find((button) => button.label === label);
      chat.send({ kind: 'press', action });
    },
  };
}

import { z } from 'zod';

/** A tool that records its calls in `ran`. */
export function recording(name, { policy = 'auto', effect = 'once', run = (_input, _context): any => 'done' } = {}) {
  const ran = [];
  return {
    name,
    description: name,
    input: z.looseObject({}),
    policy,
    effect,
    ran,
    async run(input, context) {
      ran.push(input);
      return { text: await run(input, context) };
    },
  };
}

/** A promise that the test settles. */
export function gate() {
  let open;
  const passed = new Promise((resolve) => {
    open = resolve;
  });
  return { passed, open };
}

export const never = new Promise(() => {});

export const labels = (message) => (message.buttons ?? []).map(({ label }) => label);

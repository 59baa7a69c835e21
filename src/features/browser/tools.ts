import { z } from 'zod';
import { defineTool, type ToolContext, type ToolProvider } from '../../core/tools/tool.ts';
import type { Clock } from '../../core/util/clock.ts';
import { approvalToOpen, hostTarget } from '../web/index.ts';
import type { browserActions } from './actions.ts';
import { browserNeeds } from './installed.ts';

const ref = z
  .string()
  .regex(/^(f\d+)?e\d+$/)
  .describe("from the page's outline, such as e12");

export function browserTools(clock: Clock): ToolProvider {
  let loaded: Promise<ReturnType<typeof browserActions>> | undefined;
  const actions = () => {
    loaded ??= import('./actions.ts').then(({ browserActions }) => browserActions(clock));
    return loaded;
  };
  // Not `reads`, because calls on a page must run in order. After a crash the page is gone, so a repeat is harmless.
  const common = {
    deferred: true,
    needs: browserNeeds,
    policy: 'auto',
    effect: 'repeatable',
    grantTarget: async (_: unknown, context: ToolContext) => hostTarget((await actions()).url(context)),
  } as const;
  const tools = [
    defineTool({
      ...common,
      name: 'browser_open',
      description:
        'Open a web page in a real browser, for a website that needs JavaScript, a login or a form. Gives an outline with refs for browser_click, browser_type and browser_submit.',
      input: z.object({ url: z.string().trim() }),
      asks: ({ url }, context) => approvalToOpen(url, context),
      grantTarget: ({ url }) => hostTarget(url),
      run: async (input, context) => (await actions()).open(input, context),
    }),
    defineTool({
      ...common,
      name: 'browser_read',
      description: "Read the browser's page again, or read on from an offset.",
      input: z.object({ offset: z.int().min(0).optional() }),
      run: async (input, context) => (await actions()).read(input, context),
    }),
    defineTool({
      ...common,
      name: 'browser_click',
      description:
        'Click a link, button or checkbox in the browser. A click that would submit or send data is blocked.',
      input: z.object({ ref }),
      run: async (input, context) => (await actions()).click(input, context),
    }),
    defineTool({
      ...common,
      name: 'browser_type',
      description: "Type into a form's field in the browser, replacing its text, or select an option of a list.",
      input: z.object({ ref, text: z.string() }),
      sends: ({ text }) => text,
      run: async (input, context) => (await actions()).type(input, context),
    }),
    defineTool({
      ...common,
      name: 'browser_submit',
      description:
        'Submit a form in the browser after approval: click a button, or press Enter in a field. Given only ref, it tells you the other arguments.',
      input: z.object({
        ref,
        page: z.string().optional(),
        control: z.string().default(''),
        action: z.string().optional(),
        fields: z.array(z.string()).default([]),
      }),
      policy: 'ask',
      effect: 'once',
      asksAfterOutsideText: true,
      target: async (input, context) => (await actions()).target(input, context),
      run: async (input, context) => (await actions()).submit(input, context),
    }),
    defineTool({
      ...common,
      name: 'browser_screenshot',
      description: "Take a screenshot of the browser's web page, look at it and save it in the workspace.",
      input: z.object({ full_page: z.boolean().optional() }),
      run: async (input, context) => (await actions()).screenshot(input, context),
    }),
  ];
  return {
    tools,
    releaseClient: async ({ folder }) => (await loaded)?.release(folder),
    close: async () => (await loaded)?.close(),
  };
}

import type { Tool, Toolbox, ToolContext, ToolResult } from './tool.ts';

type ToolMiddleware = (tool: Tool, context: ToolContext, run: () => Promise<ToolResult>) => Promise<ToolResult>;

/** Wraps every tool so that its calls pass through `middleware`. */
export function withToolMiddleware(toolbox: Toolbox, middleware: ToolMiddleware): Toolbox {
  const wrapped = new WeakMap<Tool, Tool>();
  const wrap = (tool: Tool): Tool => {
    const one = wrapped.get(tool) ?? {
      ...tool,
      run: (input, context) => middleware(tool, context, () => tool.run(input, context)),
    };
    wrapped.set(tool, one);
    return one;
  };
  const all: Toolbox['all'] = async (client) => (await toolbox.all(client)).map(wrap);
  return { ...toolbox, builtIn: toolbox.builtIn.map(wrap), all };
}

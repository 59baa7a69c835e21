// Chat completions and the Responses API on loopback. It refuses what the stricter compatible servers are documented or
// believed to refuse, and what the maker of the model that a request names does.
import { listen, replyJson } from '../support/http.ts';
import { faultInResponses, playResponse } from './openai-responses.ts';

export interface Step {
  /** Chunks arrive one by one, and a promise pauses the stream until it settles. */
  text?: string | (string | Promise<unknown>)[];
  reasoning?: string;
  calls?: [name: string, input: unknown][];
  /** Sent as they are, after the text. */
  deltas?: object[];
  /** Null: the stream ends without one. */
  finish?: string | null;
  /** The stream has no finish reason, but does end with `[DONE]`. */
  onlyDone?: boolean;
  /** Null: the server counts nothing. */
  usage?: object | null;
  /** After the text: an error in the stream, or a dropped connection. */
  cut?: object | 'drop';
  status?: number;
  body?: unknown;
  headers?: Record<string, string>;
}

const FIELDS = {
  system: ['role', 'content'],
  user: ['role', 'content'],
  assistant: ['role', 'content', 'tool_calls', 'reasoning_content', 'reasoning_details'],
  tool: ['role', 'content', 'tool_call_id'],
};

const RETIRED = /^(deepseek-(chat|reasoner)|gpt-5(-mini|-nano)?|llama-3\.3-70b-versatile)$/;
const SIGNATURE = { google: { thought_signature: 'signed-by-gemini' } };

/** What OpenAI's reasoning models refuse on chat completions. */
function faultForOpenAi({ model, tools, reasoning_effort, max_tokens }) {
  if (!/^gpt-(5\.6|6)/.test(model)) return undefined;
  if (/^gpt-(6-astra|6\.1-sol)/.test(model)) return 'This model is only supported in v1/responses.';
  if (max_tokens) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
  if (tools && reasoning_effort !== 'none')
    return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`;
}

/** What each maker wants back of its model's reasoning. Gemini checks only the turn in progress. */
function faultInReasoning({ role, tool_calls: calls, reasoning_content }, model: string, inCurrentTurn: boolean) {
  if (role !== 'assistant') return undefined;
  if (model.startsWith('deepseek') && typeof reasoning_content !== 'string')
    return 'The reasoning_content in the thinking mode must be passed back to the API.';
  if (model.startsWith('kimi') && calls && !reasoning_content)
    return 'thinking is enabled but reasoning_content is missing in assistant tool call message';
  if (!model.startsWith('gemini')) return calls?.some((call) => call.extra_content) && 'unknown field extra_content';
  const accepted = [SIGNATURE.google.thought_signature, 'skip_thought_signature_validator'];
  if (calls && inCurrentTurn && !accepted.includes(calls[0].extra_content?.google?.thought_signature))
    return 'Function call is missing a thought_signature in functionCall parts.';
}

function faultInMessage(message, previous) {
  const { role, content, tool_calls: calls } = message;
  const unknown = Object.keys(message).find((key) => !FIELDS[role]?.includes(key));
  if (unknown) return `unknown field ${unknown}`;
  if (role === 'user' && previous?.role === 'user') return 'roles must alternate';
  if (role === 'system' && previous) return 'the system message must come first';
  if (typeof content === 'string' ? !content.isWellFormed() : role !== 'user') return 'content must be valid text';
  if (!content.length && !calls?.length) return 'content must not be empty';
  if (calls?.some((call) => !call.function.arguments.startsWith('{'))) return 'arguments must be a JSON object';
}

function faultIn({ model, messages, tools, stream, max_tokens, max_completion_tokens }) {
  if (!model || !stream || !Number.isInteger(max_tokens ?? max_completion_tokens))
    return 'model, stream and max_tokens are required';
  if (tools && (!tools.length || tools.some((tool) => !tool.function.parameters.properties))) return 'bad tools';
  const [open, seen] = [new Set(), new Set()];
  const turnStart = messages.findLastIndex(({ role }) => role === 'user');
  for (const [index, message] of messages.entries()) {
    const fault = faultInMessage(message, messages[index - 1]) || faultInReasoning(message, model, index > turnStart);
    if (fault) return `messages.${index}: ${fault}`;
    if (message.role === 'tool' ? !open.delete(message.tool_call_id) : open.size) return 'each call needs its result';
    for (const { id } of message.tool_calls ?? []) {
      if (!id || seen.has(id)) return 'call ids must be unique';
      seen.add(id);
      open.add(id);
    }
  }
  if (open.size || messages.at(-1).role === 'assistant') return 'the last message must be from the user or a tool';
}

async function play(response, step: Step, model: string) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (data) => new Promise((sent) => response.write(`data: ${JSON.stringify(data)}\n\n`, sent));
  const delta = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }], usage: null });
  response.write(': keep-alive\n\n');
  await delta({ role: 'assistant', content: null });
  for (const reasoning_content of step.reasoning?.split(/(?= )/) ?? []) await delta({ reasoning_content });
  for (const content of [step.text ?? []].flat()) await (typeof content === 'string' ? delta({ content }) : content);
  for (const [index, [name, input]] of (step.calls ?? []).entries()) {
    const json = typeof input === 'string' ? input : JSON.stringify(input);
    // As some servers do, it numbers each answer's calls from the start.
    const call = { index, id: `call_${index}`, type: 'function', function: { name, arguments: '' } };
    const signed = model.startsWith('gemini') && index === 0;
    await delta({ tool_calls: [signed ? { ...call, extra_content: SIGNATURE } : call] });
    for (const piece of [json.slice(0, 3), json.slice(3)])
      await delta({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  for (const one of step.deltas ?? []) await delta(one);
  if (step.cut === 'drop') return response.destroy();
  if (step.cut) await send({ error: step.cut });
  if (step.cut || step.finish === null) return response.end();
  if (!step.onlyDone) await delta({}, step.finish ?? (step.calls ? 'tool_calls' : 'stop'));
  if (step.usage !== null)
    await send({ choices: [], usage: step.usage ?? { prompt_tokens: 1000, completion_tokens: 100 } });
  response.end('data: [DONE]\n\n');
}

export async function startOpenAi(t) {
  const steps = [];
  const server = await listen((request, response, bytes) => {
    const { method, url, headers } = request;
    const body = bytes.length ? JSON.parse(bytes) : undefined;
    const refuse = (status, message) => replyJson(response, status, { error: { message } });
    fake.requests.push({ route: `${method} ${url}`, headers, body });
    if (fake.keys.length && !fake.keys.some((key) => headers.authorization === `Bearer ${key}`))
      return refuse(401, `Incorrect API key provided: ${headers.authorization}`);
    if (url === '/v1/models') return replyJson(response, 200, { data: fake.models.map((id) => ({ id })) });
    if (url === '/v1/key') return replyJson(response, 200, { data: {} });
    if (url === '/api/ps') return replyJson(response, 200, { models: fake.loaded });
    if (!fake.routes.includes(url)) return refuse(404, 'Not found');
    const chat = url === '/v1/chat/completions';
    // A client may find a model's API by trying, so this refusal does not fail the test.
    const wrongApi = chat && faultForOpenAi({ ...body, model: fake.aliases[body.model] ?? body.model });
    if (wrongApi) return refuse(400, wrongApi);
    const retired = RETIRED.test(body.model) && `The model ${body.model} does not exist`;
    const fault = retired || (chat ? faultIn(body) : faultInResponses(body));
    if (fault) {
      fake.refused.push(fault);
      return refuse(400, fault);
    }
    const step: Step = fake.respond(body) ?? { text: 'OK' };
    if (step.status) replyJson(response, step.status, step.body ?? { error: { message: 'No.' } }, step.headers);
    else void (chat ? play : playResponse)(response, step, body.model);
  });
  const fake = {
    url: `${server.url}/v1`,
    /** With none, it asks for no key. */
    keys: [] as string[],
    models: [] as string[],
    /** A gateway may offer only the first. */
    routes: ['/v1/chat/completions', '/v1/responses'],
    /** A gateway's own names for OpenAI's models. */
    aliases: {} as Record<string, string>,
    /** The models that Ollama has in memory. */
    loaded: [] as { name: string; context_length: number }[],
    requests: [] as any[],
    refused: [] as string[],
    respond: (_body): Step | undefined => steps.shift(),
    script: (...more: Step[]) => void steps.push(...more),
  };
  t.after(async () => {
    await server.close();
    if (fake.refused.length) throw new Error(`The server refused a request: ${fake.refused}`);
  });
  return fake;
}

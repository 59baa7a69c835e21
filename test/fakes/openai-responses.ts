// The Responses API's half of the fake in openai.ts. It stores nothing, as the service does with `store: false`.
import type { Step } from './openai.ts';

const encrypt = (model: string, reasoning: string) => Buffer.from(`${model}:${reasoning}`).toString('base64');
export const decrypt = (encrypted: string) => Buffer.from(encrypted, 'base64').toString();

function faultInItem(item, next, model: string) {
  if (item.id) return `Item with id '${item.id}' not found. Items are not persisted when store is set to false.`;
  if (item.type === 'reasoning') {
    if (!Array.isArray(item.summary)) return "Missing required parameter: 'summary'.";
    if (!decrypt(item.encrypted_content).startsWith(`${model}:`)) return 'The encrypted content could not be verified.';
    if (!next || next.role === 'user') return "Item of type 'reasoning' was provided without its following item.";
  }
  if (item.type === 'function_call' && !item.arguments.startsWith('{')) return 'arguments must be a JSON object';
  const isInput = ({ type, image_url }) => type === 'input_text' || (type === 'input_image' && image_url.startsWith);
  if (Array.isArray(item.content) && !item.content.every(isInput)) return 'Invalid content type.';
}

export function faultInResponses(body) {
  const unknown = ['messages', 'max_tokens', 'stream_options', 'reasoning_effort'].find((name) => name in body);
  if (unknown) return `Unknown parameter: '${unknown}'.`;
  if (!body.stream || !(body.max_output_tokens >= 16)) return 'stream and 16 or more max_output_tokens are required';
  if (body.tools?.some(({ name, parameters }) => !name || !parameters?.properties)) return 'bad tools';
  const open = new Set();
  for (const [index, item] of body.input.entries()) {
    const fault = faultInItem(item, body.input[index + 1], body.model);
    if (fault) return `input[${index}]: ${fault}`;
    if (item.type === 'function_call') open.add(item.call_id);
    if (item.type === 'function_call_output' && !open.delete(item.call_id)) return 'No tool call found for the output.';
  }
  if (open.size) return 'No tool output found for function call.';
}

export async function playResponse(response, step: Step, model: string) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (type, rest) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`);
  const output = [];
  const finishItem = (item) =>
    send('response.output_item.done', { item: output[output.push({ id: `item_${output.length}`, ...item }) - 1] });
  send('response.created', { response: { output: [] } });
  if (step.reasoning) finishItem({ type: 'reasoning', summary: [], encrypted_content: encrypt(model, step.reasoning) });
  let text = '';
  for (const delta of [step.text ?? []].flat()) {
    if (typeof delta !== 'string') await delta;
    else {
      send('response.output_text.delta', { delta });
      text += delta;
    }
  }
  if (step.cut) send('response.failed', { response: { error: step.cut } });
  if (step.cut || step.finish === null) return response.end();
  if (text) finishItem({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
  for (const [index, [name, input]] of (step.calls ?? []).entries()) {
    send('response.function_call_arguments.delta', { delta: JSON.stringify(input) });
    finishItem({ type: 'function_call', call_id: `call_${index}`, name, arguments: JSON.stringify(input) });
  }
  const usage = step.usage ?? { input_tokens: 1000, output_tokens: 100 };
  const incomplete_details = step.finish ? { reason: step.finish } : null;
  send(step.finish ? 'response.incomplete' : 'response.completed', { response: { output, usage, incomplete_details } });
  response.end();
}

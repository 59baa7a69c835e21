// What the two SDKs cost by themselves: each text goes to the model, and the streamed answer goes back.
import Anthropic from '@anthropic-ai/sdk';
import { Bot } from 'grammy';

const { TELEGRAM_BOT_TOKEN: token, TELEGRAM_API_ROOT: apiRoot } = process.env;
const anthropic = new Anthropic();
const telegram = new Bot(token, { client: { apiRoot } });

async function answer(question) {
  const messages = [{ role: 'user', content: question }];
  const events = await anthropic.messages.create({
    model: 'claude-sonnet-5-6',
    max_tokens: 4096,
    messages,
    stream: true,
  });
  let text = '';
  for await (const { delta } of events) text += delta?.text ?? '';
  return text;
}

telegram.on(':text', async ({ api, chatId, msg }) => api.sendMessage(chatId, await answer(msg.text)));
await telegram.start();

export { WebhookReceiver as Hooks } from './receiver.ts';

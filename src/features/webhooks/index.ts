export { Hooks } from './receiver.ts';

export {
  askProvider,
  askProviderAtStart,
  besides,
  describeAnswer,
  NO_ANSWER,
  type ProviderAnswer,
  stillHeld,
} from './read.ts';

export {
  askProvider,
  askProviderAtStart,
  describeAnswer,
  NO_ANSWER,
  type ProviderAnswer,
  withoutKnown,
  withoutRetired,
} from './read.ts';

import { type Fields, field, freeText, number, optional, scalar, section } from './fields.ts';
import type { MediaService, MediaSettings } from './settings.ts';

const dollars = number('US dollars as a plain number, such as 0.04, or 0 for a free service', () => true);
const text = optional<string>(freeText);

export const url = scalar('an address such as https://api.openai.com/v1, with no password in it', (written) =>
  /^https?:\/\/[^\s@]+$/i.test(written) && URL.canParse(written) ? written : undefined,
);
export const variable = scalar(
  'the name of a variable in .env, such as OPENAI_API_KEY, and not the key itself',
  (name) => (/^[A-Z_][A-Z\d_]*$/.test(name) ? name : undefined),
);

const service: Fields<MediaService> = {
  url: optional(url),
  model: text,
  key_variable: optional(variable),
};

// A service with no price set is not counted as free, so that caps still hold.
export const media = section<MediaSettings>({
  transcription: section<MediaSettings['transcription']>({ ...service, usd_per_minute: field(dollars, 0.006) }),
  speech: section<MediaSettings['speech']>({
    ...service,
    voice: field(freeText, 'alloy'),
    usd_per_1000_chars: field(dollars, 0.03),
  }),
  images: section<MediaSettings['images']>({ ...service, usd_per_image: field(dollars, 0.25) }),
  whisper_model: text,
  piper_model: text,
});

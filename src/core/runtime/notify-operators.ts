import type { Directory } from '../clients/registry.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { say } from '../store/outbox.ts';

export function tellOperators({ install, settings }: Directory, text: string): void {
  install.commit(() => {
    for (const place of operatorPlaces(settings.install)) say(install, place, text);
  });
}

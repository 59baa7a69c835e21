import type { App } from '../clients/app.ts';
import { operatorPlaces } from '../clients/roles.ts';
import { enqueueMessage } from '../store/outbox.ts';

export function notifyOperators({ install, settings }: App, text: string): void {
  install.commit(() => {
    for (const place of operatorPlaces(settings.install)) enqueueMessage(install, place, text);
  });
}

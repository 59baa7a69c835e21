// SQLite treats a missing or empty file as a new database. A mark beside the file says that it held data before.
// Once damage is found, `client.created` is renamed to `client.db.lost`. From then on, removing `client.db*` takes the
// mark too, so an operator who has been told can start afresh, and nobody does so by accident.
import fs from 'node:fs';

export const createdMark = (database: string): string => database.replace(/\.db$/, '.created');
export const lostMark = (database: string): string => `${database}.lost`;

export const isLost = (database: string): boolean => fs.existsSync(lostMark(database));

export const wasCreated = (database: string): boolean => fs.existsSync(createdMark(database)) || isLost(database);

export const isEmptied = (database: string): boolean =>
  wasCreated(database) && !fs.statSync(database, { throwIfNoEntry: false })?.size;

export function markCreated(database: string): void {
  try {
    if (!fs.existsSync(createdMark(database))) fs.writeFileSync(createdMark(database), '');
    fs.rmSync(lostMark(database), { force: true });
  } catch {
    // The disk may be full. The next open tries again.
  }
}

export function markLost(database: string): void {
  try {
    fs.renameSync(createdMark(database), lostMark(database));
  } catch {
    // It is marked already, or never had data.
  }
}

// The shared library keeps the same ledger in steward.db that a client's library keeps in client.db.
export * from './tables.ts';

export interface Health {
  ok: boolean;
  /** Why not, without secrets or client names. */
  detail?: string;
}

export interface Health {
  ok: boolean;
  /** The reason when not `ok`. It must contain no secrets or client names. */
  detail?: string;
}

export interface Store {
  readonly id: string;
}

export interface Progress {
  readonly done: number;
  readonly total?: number;
  readonly message?: string;
}

export interface CallOptions {
  /** Who is calling, where a server knows. It signs their notes. */
  readonly author?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

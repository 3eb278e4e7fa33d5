const EXIT_CODES = {
  bad_usage: 2,
  no_such_agent: 3,
  no_such_message: 3,
  no_such_harness: 3,
  no_such_worktree: 3,
  no_such_task: 3,
  no_such_machine: 3,
  no_such_device: 3,
  timeout: 4,
} as const;

export type ErrorCode =
  | keyof typeof EXIT_CODES
  | 'name_taken'
  | 'launch_failed'
  | 'not_accepted'
  | 'not_possible'
  | 'wait_cycle'
  | 'needs_person'
  | 'over_limit'
  | 'bad_token'
  | 'unknown_caller'
  | 'forbidden'
  | 'bad_file'
  | 'newer_format'
  | 'disk'
  | 'daemon_unreachable'
  | 'disconnected'
  | 'unreachable'
  | 'internal';

/** A failure that the user can act on. The message names the cause and the next step. */
export class NexusError extends Error {
  override readonly name = 'NexusError';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function exitCodeOf(code: string): number {
  return (EXIT_CODES as Record<string, number>)[code] ?? 1;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a failed system call, or the code of a NexusError. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const DISK_TROUBLE: Record<string, string> = {
  ENOSPC: 'The disk is full',
  EDQUOT: 'The disk quota is used up',
  EROFS: 'The disk is read-only',
  EIO: 'The disk reported a fault',
  EACCES: 'Permission was denied',
};

export function toNexusError(error: unknown): NexusError {
  // By name, since each bundle has its own copy of the class.
  if (error instanceof Error && error.name === 'NexusError') return error as NexusError;
  if (messageOf(error).includes('uv_cwd'))
    return new NexusError('not_possible', 'The current directory has been deleted. Change to another, then try again.');
  const trouble = DISK_TROUBLE[codeOf(error) ?? ''];
  return trouble
    ? new NexusError('disk', `${trouble} (${messageOf(error)}). Fix that, then try again.`)
    : new NexusError('internal', `Nexus hit a fault of its own: ${messageOf(error)}. See "nexus daemon logs".`);
}

/** For a log: where a bug happened, or just what a user was told. */
export function traceOf(error: unknown): string {
  return (error instanceof Error && toNexusError(error).code === 'internal' && error.stack) || messageOf(error);
}

/** The other end went away. What made it go usually says more, and is reported by itself. */
export function isDisconnect(error: unknown): boolean {
  return codeOf(error) === 'disconnected';
}

/** JSON-RPC's answer to a request that the other end, being of an earlier release, does not know. */
export function isUnknownMethod(error: unknown): boolean {
  return Number(codeOf(error)) === -32601;
}

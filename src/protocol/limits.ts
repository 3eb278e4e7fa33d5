const KIB = 1024;
const MIB = 1024 * KIB;

/** docs/reliability.md lists these for users. */
export const LIMITS = {
  bodyBytes: MIB,
  /** One turn's mail. What does not fit goes with the next turn. */
  batchBytes: 4 * MIB,
  /** One line on a socket or from a harness. */
  frameLength: 32 * MIB,
  queuedMessages: 10_000,
  queuedBytes: 64 * MIB,
  agents: 1000,
  openTasks: 100_000,
  taskTextBytes: 256 * KIB,
  /** An author's summary, or a reviewer's verdict. */
  summaryBytes: 32 * KIB,
  /** What a check may write in all, and the end of that which is kept. */
  checkOutputBytes: 256 * MIB,
  checkTailLength: 8 * KIB,
  /** What one submission from another machine may add to the repository, packed or not. */
  farWorkBytes: 512 * MIB,
  patchLength: 4 * MIB,
  toolTextLength: 64 * KIB,
  rowTextLength: MIB,
  /** The command, the diff or the text of a request. */
  requestTextLength: 256 * KIB,
  briefLength: 16_000,
  answerLength: 4 * MIB,
  /** What one turn may add to the record. */
  turnRecordLength: 64 * MIB,
  /** A manifest, a team file or the settings. */
  fileBytes: 256 * KIB,
  /** How far a reader of a record may fall behind before live rows are left out. */
  backlogBytes: 8 * MIB,
  /** What the daemon keeps for readers of events who are behind, or come back with a cursor. */
  keptEvents: 50_000,
  keptEventBytes: 64 * MIB,
  pairingMinutes: 5,
} as const;

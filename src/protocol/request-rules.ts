// Who may make each request, and whether it may be asked again. It needs no zod, since every client reads it.
import type { POWERS } from './choices.js';
import type { Method } from './daemon-api.js';
import type { ErrorCode } from './errors.js';
import type { CallerKind } from './principal.js';

type Power = (typeof POWERS)[number];

export interface Rule {
  /** Always spelt out, so that a new kind of caller starts with nothing. `unknown` is one that Nexus cannot place. */
  who: readonly CallerKind[];
  /** Whether a client asks again after a lost answer. Only where a repeat finds its work done, and adds nothing. */
  retry: boolean;
  /** `look` changes no agent and no mail. A power is one that the settings can take from agents. */
  does: 'look' | 'write' | Power;
  /** What those who are not in `who` are told. */
  otherwise?: [ErrorCode, string];
}

const KNOWN = ['person', 'agent', 'program', 'nexus'] as const;
/** Whoever can open the socket can read the home's files as well. */
const LOCAL = [...KNOWN, 'unknown'] as const;

const NOT_A_PROGRAM: Rule['otherwise'] = [
  'bad_usage',
  'Only a registered program listens. Set NEXUS_TOKEN to the token that "nexus register" prints.',
];

const NOT_A_PERSON: Rule['otherwise'] = ['forbidden', 'Only a person can link machines. Ask your user to do it.'];

const NOT_ITS_USER: Rule['otherwise'] = [
  'forbidden',
  'Only a person can change, hand off, fork or adopt an agent. Ask your user to do it.',
];

const NOT_A_VIEWER: Rule['otherwise'] = [
  'forbidden',
  'Only a person can attach to an agent of another machine. Read along with "nexus log".',
];

const NOT_THE_OWNER: Rule['otherwise'] = [
  'forbidden',
  'Only a person can open the web page, or manage its devices. Ask your user to do it.',
];

export const RULES = {
  hello: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  ping: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  // A host proves itself by the runtime id that the daemon is waiting for.
  hostUp: { who: ['unknown'], retry: false, does: 'look' },
  shutdown: { who: LOCAL, retry: false, does: 'look' },
  serviceChanged: { who: LOCAL, retry: true, does: 'look' },
  faults: { who: LOCAL, retry: true, does: 'look' },
  troubles: { who: LOCAL, retry: true, does: 'look' },
  testAlert: { who: KNOWN, retry: false, does: 'write' },
  harnesses: { who: LOCAL, retry: true, does: 'look' },
  events: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  latestCursor: { who: [...LOCAL, 'web'], retry: true, does: 'look' },

  // The client picks the session id, so a repeat joins the first launch.
  launch: { who: KNOWN, retry: true, does: 'launch' },
  checkLaunch: { who: KNOWN, retry: true, does: 'launch' },
  register: { who: ['person', 'agent', 'program'], retry: true, does: 'launch' },
  // The client marks each of these, so a repeat joins the first.
  set: { who: ['person'], retry: true, does: 'stop', otherwise: NOT_ITS_USER },
  handoff: { who: ['person'], retry: true, does: 'stop', otherwise: NOT_ITS_USER },
  fork: { who: ['person'], retry: true, does: 'launch', otherwise: NOT_ITS_USER },
  adopt: { who: ['person'], retry: true, does: 'launch', otherwise: NOT_ITS_USER },
  adoptable: { who: ['person'], retry: true, does: 'look', otherwise: NOT_ITS_USER },
  members: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  team: { who: LOCAL, retry: true, does: 'look' },
  show: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  waitFor: { who: LOCAL, retry: true, does: 'look' },
  whoami: { who: KNOWN, retry: true, does: 'look' },
  rename: { who: KNOWN, retry: false, does: 'rename' },
  claimName: {
    who: ['agent', 'program'],
    retry: true,
    does: 'write',
    otherwise: ['not_possible', 'Only an agent can claim a name. Use "nexus rename".'],
  },

  locate: { who: KNOWN, retry: true, does: 'resume' },
  // Keys can approve a request. A viewer asks again by itself, once it has said that it lost the screen.
  view: { who: ['person'], retry: false, does: 'resume', otherwise: NOT_A_VIEWER },
  viewInput: { who: ['person'], retry: false, does: 'look', otherwise: NOT_A_VIEWER },
  revive: { who: KNOWN, retry: true, does: 'resume' },
  restore: { who: KNOWN, retry: true, does: 'resume' },
  resume: { who: KNOWN, retry: true, does: 'resume' },
  // A repeat would send again what has failed once more meanwhile.
  retry: { who: [...KNOWN, 'web'], retry: false, does: 'resume' },
  markSeen: {
    who: ['person', 'web'],
    retry: true,
    does: 'write',
    otherwise: ['not_possible', 'Only a person can mark a turn as seen.'],
  },
  pause: { who: KNOWN, retry: true, does: 'stop' },
  stop: { who: KNOWN, retry: true, does: 'stop' },
  interrupt: { who: [...KNOWN, 'web'], retry: false, does: 'stop' },
  restart: { who: KNOWN, retry: false, does: 'stop' },
  remove: { who: KNOWN, retry: false, does: 'stop' },
  worktrees: { who: LOCAL, retry: true, does: 'look' },
  prune: { who: KNOWN, retry: false, does: 'stop' },
  answer: { who: [...KNOWN, 'web'], retry: false, does: 'approve' },

  // The client marks the request, and the team file says which agents may.
  addTask: { who: ['person', 'agent', 'program', 'web'], retry: true, does: 'launch' },
  tasks: { who: LOCAL, retry: true, does: 'look' },
  board: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  task: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  waitTasks: { who: LOCAL, retry: true, does: 'look' },
  diff: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  checkouts: { who: ['person', 'web'], retry: true, does: 'look' },
  cancelTask: { who: KNOWN, retry: true, does: 'stop' },
  retryTask: {
    who: ['person', 'web'],
    retry: false,
    does: 'write',
    otherwise: ['forbidden', 'Only a person can retry a task. Ask your user to do it.'],
  },
  // The same files make the same submission.
  reportTask: {
    who: ['agent'],
    retry: true,
    does: 'write',
    otherwise: ['not_possible', 'Only the agent of a task submits it. To take its work as it is, run "nexus land ID".'],
  },
  land: {
    who: ['person', 'web'],
    retry: true,
    does: 'write',
    otherwise: ['forbidden', 'Only a person can land work. Ask your user to do it.'],
  },

  // From the daemon of a machine that has put a task's author here.
  postings: { who: ['nexus'], retry: true, does: 'look' },
  openStore: { who: ['nexus'], retry: true, does: 'write' },
  putPack: { who: ['nexus'], retry: true, does: 'write' },
  takePack: { who: ['nexus'], retry: false, does: 'write' },
  post: { who: ['nexus'], retry: true, does: 'launch' },
  // In the name of whoever added the task.
  tellPosted: { who: KNOWN, retry: true, does: 'write' },
  changePosted: { who: ['nexus'], retry: true, does: 'stop' },
  postedWork: { who: ['nexus'], retry: true, does: 'write' },
  mergePosted: { who: ['nexus'], retry: true, does: 'write' },
  packPosted: { who: ['nexus'], retry: false, does: 'look' },
  dropPosted: { who: ['nexus'], retry: true, does: 'stop' },

  machines: { who: LOCAL, retry: true, does: 'look' },
  addMachine: { who: ['person'], retry: false, does: 'write', otherwise: NOT_A_PERSON },
  connectMachine: { who: ['person'], retry: true, does: 'write', otherwise: NOT_A_PERSON },
  removeMachine: { who: ['person'], retry: false, does: 'write', otherwise: NOT_A_PERSON },
  acceptLink: { who: ['person'], retry: true, does: 'look', otherwise: NOT_A_PERSON },

  // The page can neither let another device in, nor shut one out.
  pairingLink: { who: ['person'], retry: true, does: 'look', otherwise: NOT_THE_OWNER },
  devices: { who: ['person'], retry: true, does: 'look', otherwise: NOT_THE_OWNER },
  revokeDevice: { who: ['person'], retry: false, does: 'stop', otherwise: NOT_THE_OWNER },
  claimWebServer: { who: ['web'], retry: true, does: 'look', otherwise: NOT_THE_OWNER },
  pairDevice: { who: ['web'], retry: false, does: 'look' },
  checkDevice: { who: ['web'], retry: true, does: 'look' },

  // The client picks the message's id.
  send: { who: [...KNOWN, 'web'], retry: true, does: 'write' },
  broadcast: { who: KNOWN, retry: false, does: 'write' },
  messages: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  message: { who: LOCAL, retry: true, does: 'look' },
  inbox: { who: LOCAL, retry: true, does: 'look' },
  unread: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  markRead: { who: ['person', 'web'], retry: true, does: 'write' },
  inboxAfter: { who: ['nexus'], retry: true, does: 'look' },
  deadLetters: { who: LOCAL, retry: true, does: 'look' },
  cancel: { who: KNOWN, retry: false, does: 'stop' },
  purge: { who: KNOWN, retry: false, does: 'stop' },
  requeue: { who: KNOWN, retry: false, does: 'resume' },
  takeMail: { who: ['program'], retry: true, does: 'write', otherwise: NOT_A_PROGRAM },
  confirmMail: { who: ['program'], retry: false, does: 'write', otherwise: NOT_A_PROGRAM },

  log: { who: [...LOCAL, 'web'], retry: true, does: 'look' },
  // A repeat would print its first hits twice.
  search: { who: LOCAL, retry: false, does: 'look' },
  usage: { who: LOCAL, retry: true, does: 'look' },
  usageByTime: { who: LOCAL, retry: true, does: 'look' },
} as const satisfies Record<Method, Rule>;

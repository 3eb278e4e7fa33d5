import { DlqList } from './admin/dlq/list.js';
import { DlqPurge } from './admin/dlq/purge.js';
import { DlqRequeue } from './admin/dlq/requeue.js';
import { Adopt } from './adopt.js';
import { AlertsTest } from './alerts/test.js';
import { Answer } from './answer.js';
import { Approve } from './approve.js';
import { Attach } from './attach.js';
import { Autocomplete } from './autocomplete.js';
import { Broadcast } from './broadcast.js';
import { DaemonInstall } from './daemon/install.js';
import { DaemonLogs } from './daemon/logs.js';
import { DaemonRestart } from './daemon/restart.js';
import { DaemonRun } from './daemon/run.js';
import { DaemonStart } from './daemon/start.js';
import { DaemonStatus } from './daemon/status.js';
import { DaemonStop } from './daemon/stop.js';
import { DaemonUninstall } from './daemon/uninstall.js';
import { Demo } from './demo.js';
import { Deny } from './deny.js';
import { DiffCommand } from './diff.js';
import { Dm } from './dm.js';
import { Doctor } from './doctor.js';
import { Down } from './down.js';
import { Events } from './events.js';
import { Fork } from './fork.js';
import { Handoff } from './handoff.js';
import { HarnessAdd } from './harness/add.js';
import { HarnessCheck } from './harness/check.js';
import { HarnessList } from './harness/list.js';
import { HarnessSetup } from './harness/setup.js';
import { Inbox } from './inbox.js';
import { Init } from './init.js';
import { Interrupt } from './interrupt.js';
import { Land } from './land.js';
import { Launch } from './launch.js';
import { Listen } from './listen.js';
import { Log } from './log.js';
import { MachineAdd } from './machine/add.js';
import { MachineConnect } from './machine/connect.js';
import { Machines } from './machine/list.js';
import { MachineRm } from './machine/rm.js';
import { Mcp } from './mcp.js';
import { Members } from './members.js';
import { MessageCancel } from './message/cancel.js';
import { MessageShow } from './message/show.js';
import { Messages } from './messages.js';
import { Pause } from './pause.js';
import { Register } from './register.js';
import { Rename } from './rename.js';
import { Reply } from './reply.js';
import { Restart } from './restart.js';
import { Restore } from './restore.js';
import { Resume } from './resume.js';
import { Retry } from './retry.js';
import { Rm } from './rm.js';
import { Run } from './run.js';
import { Search } from './search.js';
import { SetCommand } from './set.js';
import { Show } from './show.js';
import { Stop } from './stop.js';
import { TaskAdd } from './task/add.js';
import { TaskCancel } from './task/cancel.js';
import { TaskRetry } from './task/retry.js';
import { TaskShow } from './task/show.js';
import { TaskSubmit } from './task/submit.js';
import { TaskWait } from './task/wait.js';
import { Tasks } from './tasks.js';
import { TmuxInit } from './tmux/init.js';
import { Top } from './top.js';
import { Up } from './up.js';
import { Usage } from './usage.js';
import { Wait } from './wait.js';
import { WebDevices } from './web/devices.js';
import { Web } from './web/index.js';
import { Whoami } from './whoami.js';
import { Worktrees } from './worktrees/list.js';
import { WorktreesPrune } from './worktrees/prune.js';

/** oclif finds the commands here. After a change, `npm run generate` updates its manifest. */
export const COMMANDS = {
  launch: Launch,
  run: Run,
  fork: Fork,
  adopt: Adopt,
  members: Members,
  show: Show,
  attach: Attach,
  resume: Resume,
  retry: Retry,
  pause: Pause,
  interrupt: Interrupt,
  stop: Stop,
  restart: Restart,
  set: SetCommand,
  handoff: Handoff,
  restore: Restore,
  rm: Rm,
  rename: Rename,
  whoami: Whoami,
  wait: Wait,
  approve: Approve,
  deny: Deny,
  answer: Answer,
  init: Init,
  'task:add': TaskAdd,
  tasks: Tasks,
  'task:show': TaskShow,
  'task:wait': TaskWait,
  'task:retry': TaskRetry,
  'task:cancel': TaskCancel,
  'task:submit': TaskSubmit,
  diff: DiffCommand,
  land: Land,
  dm: Dm,
  reply: Reply,
  broadcast: Broadcast,
  inbox: Inbox,
  messages: Messages,
  'message:show': MessageShow,
  'message:cancel': MessageCancel,
  'admin:dlq:list': DlqList,
  'admin:dlq:requeue': DlqRequeue,
  'admin:dlq:purge': DlqPurge,
  register: Register,
  listen: Listen,
  mcp: Mcp,
  log: Log,
  search: Search,
  usage: Usage,
  events: Events,
  top: Top,
  web: Web,
  'web:devices': WebDevices,
  'tmux:init': TmuxInit,
  'alerts:test': AlertsTest,
  up: Up,
  down: Down,
  worktrees: Worktrees,
  'worktrees:prune': WorktreesPrune,
  machines: Machines,
  'machine:add': MachineAdd,
  'machine:connect': MachineConnect,
  'machine:rm': MachineRm,
  'harness:list': HarnessList,
  'harness:add': HarnessAdd,
  'harness:check': HarnessCheck,
  'harness:setup': HarnessSetup,
  'daemon:start': DaemonStart,
  'daemon:stop': DaemonStop,
  'daemon:restart': DaemonRestart,
  'daemon:status': DaemonStatus,
  'daemon:run': DaemonRun,
  'daemon:logs': DaemonLogs,
  'daemon:install': DaemonInstall,
  'daemon:uninstall': DaemonUninstall,
  doctor: Doctor,
  demo: Demo,
  autocomplete: Autocomplete,
};

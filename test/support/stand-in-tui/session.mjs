// The files, hooks and socket through which the stand-in shows itself, in the shapes that Claude Code uses.
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { log } from '../stand-in/log.mjs';

const config = process.env.CLAUDE_CONFIG_DIR ?? `${process.env.HOME}/.claude`;
const inbox = `${process.env.XDG_RUNTIME_DIR}/${process.pid}.sock`;

function withDirectory(path) {
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

export class Session {
  id;
  promptId;

  constructor(plugin) {
    this.hooks = plugin && JSON.parse(readFileSync(`${plugin}/hooks/hooks.json`, 'utf8')).hooks;
    this.env = { ...process.env, CLAUDE_PLUGIN_ROOT: plugin, CLAUDE_PID: String(process.pid) };
  }

  transcriptOf(id) {
    return `${config}/projects/${process.cwd().replace(/\W/g, '-')}/${id}.jsonl`;
  }

  open(id, source) {
    this.id = id;
    if (this.status) this.setStatus(this.status);
    log('conversation', { id, resumed: source === 'resume' });
    this.hook('SessionStart', { source });
  }

  async listen(onPrompt) {
    rmSync(inbox, { force: true });
    const server = createServer((input) =>
      createInterface({ input }).on('line', (line) => {
        const { type, message, priority = 'next' } = JSON.parse(line);
        if (type === 'user') onPrompt(message.content, priority);
      }),
    );
    await once(server.listen(inbox), 'listening');
  }

  setStatus(status, waitingFor) {
    this.status = status;
    const fields = {
      pid: process.pid,
      sessionId: this.id,
      status,
      waitingFor,
      statusUpdatedAt: Date.now(),
      messagingSocketPath: inbox,
    };
    writeFileSync(withDirectory(`${config}/sessions/${process.pid}.json`), JSON.stringify(fields));
  }

  write(row) {
    const line = JSON.stringify({ timestamp: new Date().toISOString(), promptId: this.promptId, ...row });
    appendFileSync(withDirectory(this.transcriptOf(this.id)), `${line}\n`);
  }

  rows() {
    return readFileSync(this.transcriptOf(this.id), 'utf8').trim().split('\n').map(JSON.parse);
  }

  hook(name, fields) {
    if (this.hooks) spawnSync('sh', this.#shellArgs(name), { env: this.env, input: this.#payload(name, fields) });
  }

  /** Runs a hook that may take its time, and resolves to what it printed. */
  slowHook(name, fields, signal) {
    return new Promise((resolve) => {
      if (!this.hooks) return;
      const { stdin } = execFile('sh', this.#shellArgs(name), { env: this.env, signal }, (_, out) => resolve(out));
      stdin.on('error', () => {}).end(this.#payload(name, fields));
    });
  }

  #shellArgs(name) {
    return ['-c', this.hooks[name][0].hooks[0].command];
  }

  #payload(name, fields) {
    const where = { session_id: this.id, transcript_path: this.transcriptOf(this.id), prompt_id: this.promptId };
    return JSON.stringify({ ...where, hook_event_name: name, ...fields });
  }
}

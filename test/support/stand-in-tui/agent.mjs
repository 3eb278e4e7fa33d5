// The stand-in's turns: what Claude Code writes and calls, in its order, for each directive.
import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { log } from '../stand-in/log.mjs';
import { readScript, untilFile, work } from '../stand-in/script.mjs';

const USAGE = { input_tokens: 100, output_tokens: 20 };

export class Agent {
  #queue = [];
  #turn;
  #turns = 0;

  constructor(session, screen, mcp) {
    Object.assign(this, { session, screen, mcp });
  }

  setStatus(status, waitingFor) {
    this.session.setStatus(status, waitingFor);
    this.screen.setStatus(status);
  }

  receive(text, priority) {
    this.#queue.push(text);
    if (!this.#turn) void this.#runTurns();
    else if (priority === 'now') this.#turn.abort('now');
  }

  escape() {
    this.#turn?.abort('escape');
  }

  async #runTurns() {
    while (this.#queue.length > 0) {
      const { signal } = (this.#turn = new globalThis.AbortController());
      this.session.promptId = randomUUID();
      this.#turns++;
      this.setStatus('busy');
      const failure = await this.#follow(signal).catch((error) => error);
      log('turn_end', { outcome: failure ? 'failed' : signal.aborted ? 'interrupted' : 'completed' });
      this.#finish(failure, signal);
    }
    this.#turn = undefined;
    this.setStatus('idle');
  }

  async #follow(signal) {
    const steps = this.#take((content) => ({
      type: 'user',
      turnPosition: { turnIndex: this.#turns },
      message: { content },
    }));
    while (steps.length > 0 && !signal.aborted) {
      const { verb, argument } = steps.shift();
      await this.#verbs[verb](argument, signal);
      if (signal.aborted) return;
      steps.push(...this.#take((prompt) => ({ type: 'attachment', attachment: { type: 'queued_command', prompt } })));
    }
  }

  /** Takes the queued prompts into the running turn, and returns their steps. */
  #take(toRow) {
    return this.#queue.splice(0).flatMap((text) => {
      this.session.hook('UserPromptSubmit', { prompt: text });
      log('prompt', { text });
      this.session.write(toRow(text));
      this.screen.print(text);
      const { STAND_IN_REPLY: message } = process.env;
      const reply = { verb: 'mcp', argument: `reply ${JSON.stringify({ message, timing: 'yield_turn' })}` };
      return message && text.includes('kind="agent"') ? reply : readScript(text);
    });
  }

  #finish(failure, signal) {
    const { session } = this;
    if (failure) {
      const content = [{ type: 'text', text: failure.message }];
      session.hook('StopFailure', { error: failure.kind });
      session.write({ type: 'assistant', isApiErrorMessage: true, error: failure.kind, message: { content } });
    } else if (signal.reason === 'escape') {
      session.write({ type: 'user', message: { content: [{ type: 'text', text: '[Request interrupted by user]' }] } });
    } else if (!signal.aborted) {
      session.hook('Stop', {});
      session.write({ type: 'system', subtype: 'turn_duration' });
    }
  }

  #respond(block) {
    this.session.write({ type: 'assistant', message: { id: this.session.promptId, usage: USAGE, content: [block] } });
  }

  #say(text) {
    this.#respond({ type: 'text', text });
    this.screen.print(text);
  }

  /** `run` resolves to whether the tool failed, and its output. */
  async #useTool(name, input, run) {
    const id = randomUUID();
    this.session.hook('PreToolUse', { tool_name: name, tool_input: input, tool_use_id: id });
    this.#respond({ type: 'tool_use', id, name, input });
    const [failed, content] = await run();
    const result = { type: 'tool_result', tool_use_id: id, is_error: failed, content };
    this.session.write({ type: 'user', message: { content: [result] } });
    return content;
  }

  async #ask(title, signal) {
    const request = { tool_name: title, tool_input: {} };
    void this.session.slowHook('PermissionRequest', request, signal).then((output) => {
      if (output) this.screen.closeDialog(JSON.parse(output).hookSpecificOutput.decision.behavior === 'allow');
    });
    this.setStatus('waiting', 'permission prompt');
    const allowed = await this.screen.ask(`Allow ${title}?`);
    log('approval', { allowed });
    this.setStatus('busy');
    this.#say(allowed ? 'allowed' : 'denied');
  }

  #verbs = {
    say: (text) => this.#say(text),
    think: (thinking) => this.#respond({ type: 'thinking', thinking }),
    work,
    silent: untilFile,
    hold: (file, signal) => (this.#say('holding'), untilFile(file, signal)),
    ask: (title, signal) => this.#ask(title, signal),
    history: () => {
      const prompts = this.session.rows().filter((row) => row.turnPosition);
      this.#say(
        prompts
          .slice(0, -1)
          .map((row) => row.message.content)
          .join('\n'),
      );
    },
    exit: (code) => (this.screen.print('last words'), process.exit(Number(code))),
    limit: () => Promise.reject(Object.assign(new Error(), { kind: 'rate_limit', message: 'Usage limit' })),
    login: () =>
      Promise.reject(Object.assign(new Error(), { kind: 'authentication_failed', message: 'Not logged in' })),
    dialog: (file, signal) => (this.setStatus('waiting', 'a survey'), untilFile(file, signal)),
    fail: () => Promise.reject(Object.assign(new Error(), { kind: 'server_error', message: 'The provider is down' })),
    shell: (command, turn) => {
      // Only Esc ends a tool, and not once mail with priority `now` has come.
      const tool = new globalThis.AbortController();
      turn.addEventListener('abort', () => turn.reason === 'escape' && tool.abort());
      const run = (done) => exec(command, { signal: tool.signal }, (error, out, err) => done([!!error, out + err]));
      return this.#useTool('Bash', { command }, () => new Promise(run));
    },
    mcp: async (argument, signal) => {
      const [, name, json] = /^(\w+) ?(.*)$/s.exec(argument);
      const input = JSON.parse(json || '{}');
      const run = (done) => {
        signal.addEventListener('abort', () => done([true, 'interrupted']));
        void this.mcp.then((call) => call(name, input)).then((text) => done([false, text]));
      };
      this.#say(await this.#useTool(`mcp__nexus__${name}`, input, () => new Promise(run)));
    },
  };
}

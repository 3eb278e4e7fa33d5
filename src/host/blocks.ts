/** Nothing says when these end, so they last until a turn completes or a person asks for another try. */
const UNTIL_RETRIED = ['login', 'silence'];

/** What keeps mail out of a living harness until a person acts: the cause of each, by name. */
export class Blocks extends Map<string, string> {
  get first(): string | undefined {
    return [...this.keys()][0];
  }

  retry(): void {
    for (const name of UNTIL_RETRIED) this.delete(name);
  }
}

/** The page: it holds the settings, and keeps the link, the open tab and the picture in step with them. */
import { isSpirv } from '../src/formats/detect.ts';
import { Compiler, coalesce } from './compiler.ts';
import { connectControls, showControls, showEntries } from './controls.ts';
import { byId, fillSelect, messageOf } from './dom.ts';
import type { Point } from './editor/code-view.ts';
import { SourceEditor } from './editor/source-editor.ts';
import { EXAMPLES } from './examples.ts';
import { decodeLink, encodeLink, LARGEST_SOURCE } from './link.ts';
import { Picture } from './picture/picture.ts';
import { DEFAULTS, EXTENSIONS, filenameOf, fitsTarget, type Settings } from './settings.ts';
import { costsView } from './views/costs.ts';
import { flowView } from './views/flow.ts';
import { interfaceView, outputView } from './views/output.ts';
import { passesView } from './views/passes.ts';
import { showProblems } from './views/problems.ts';
import type { View } from './views/view.ts';

const TYPING_PAUSE_MILLISECONDS = 150;
const NOTICE_MILLISECONDS = 5000;

class Playground {
  private settings = DEFAULTS;
  private readonly compiler = new Compiler('compiler');
  private readonly picture = new Picture();
  private readonly editor: SourceEditor;
  private readonly views: Record<Settings['tab'], View>;
  private readonly compileSoon = coalesce((isStale) => this.compile(isStale));
  private typingTimer: ReturnType<typeof setTimeout> | undefined;
  private noticeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const { compiler } = this;
    const fromSource: Point = (lines, reveals) => this.point(lines, false, reveals);
    const fromView: Point = (lines, reveals) => this.point(lines, reveals, false);
    this.editor = new SourceEditor(byId('source'), (source) => this.edit(source), fromSource);
    this.views = {
      output: outputView(fromView),
      passes: passesView(compiler, fromView, () => this.refresh()),
      flow: flowView(compiler, fromView),
      costs: costsView(compiler),
      interface: interfaceView(),
    };
    connectControls((changes) => this.change(changes));

    const examples = byId<HTMLSelectElement>('examples');
    fillSelect('examples', [['', 'Examples'], ...Array.from(EXAMPLES.keys(), (title) => [title, title] as const)]);
    examples.onchange = () => {
      this.open({ ...DEFAULTS, engine: this.settings.engine, ...EXAMPLES.get(examples.value) });
      examples.value = '';
    };
    const files = byId<HTMLInputElement>('file');
    byId('open').onclick = () => files.click();
    files.onchange = async () => {
      const [file] = files.files!;
      files.value = '';
      await this.openFile(file).catch((error) => this.notify(`${file.name}: ${messageOf(error)}`));
    };
    byId('share').onclick = () => this.share().catch(() => this.notify('The link is in the address bar.'));
    addEventListener('hashchange', () => this.followLink());
  }

  async followLink(): Promise<void> {
    const [example] = EXAMPLES.values();
    let settings = { ...DEFAULTS, ...example };
    try {
      if (location.hash !== '') settings = await decodeLink(location.hash.slice(1));
    } catch {
      this.notify('That link is damaged or too large, so here is an example.');
    }
    this.open(settings);
  }

  private async openFile(file: File): Promise<void> {
    if (file.size > LARGEST_SOURCE) throw new Error('it is too large for the editor');
    const bytes = new Uint8Array(await file.arrayBuffer());
    const [name, ...suffixes] = file.name.split('.');
    const isBinary = isSpirv(bytes);
    const extension = isBinary ? 'nir' : (suffixes.findLast((suffix) => EXTENSIONS.includes(suffix)) ?? 'frag');
    const source = isBinary ? await this.compiler.run('spirvAsText', bytes) : new TextDecoder().decode(bytes);
    this.open({ ...this.settings, name, extension, source, entry: '' });
  }

  private open(settings: Settings): void {
    this.settings = settings;
    this.editor.replace(settings.source);
    this.change({});
  }

  private edit(source: string): void {
    this.settings = { ...this.settings, source };
    byId('results').ariaBusy = 'true';
    clearTimeout(this.typingTimer);
    this.typingTimer = setTimeout(() => this.refresh(), TYPING_PAUSE_MILLISECONDS);
  }

  private change(changes: Partial<Settings>): void {
    const settings = { ...this.settings, ...changes };
    // Of a format and a target that do not fit, the one that was just chosen stays.
    if (!fitsTarget(settings)) Object.assign(settings, 'output' in changes ? { target: '' } : { output: 'nir' });
    this.settings = settings;
    showControls(settings);
    this.refresh();
  }

  private refresh(): void {
    clearTimeout(this.typingTimer);
    byId('results').ariaBusy = 'true';
    this.compileSoon();
  }

  private async compile(isRequested: () => boolean): Promise<void> {
    const { settings } = this;
    const isStale = (): boolean => isRequested() || settings !== this.settings;
    const filename = filenameOf(settings);
    let status = 'Not compiled';
    let hasOutput = false;
    await this.updateLink();
    try {
      const { diagnostics, entries, output } = await this.compiler.run('compileOutput', settings);
      if (isStale()) return;
      showProblems(this.editor, diagnostics, filename);
      if (entries !== undefined) {
        showEntries(entries, settings.entry);
        this.picture.show(settings);
      }
      if (output !== undefined) {
        await this.views[settings.tab].show(settings, output, isStale);
        status = `Compiled in ${output.milliseconds.toFixed(1)} ms`;
        hasOutput = true;
      }
    } catch (error) {
      const problem = { file: filename, line: 0, column: 0, severity: 'error', message: messageOf(error) } as const;
      showProblems(this.editor, [problem], filename);
    }
    document.title = `${filename} · nir playground`;
    byId('status').textContent = status;
    byId('results').classList.toggle('failed', !hasOutput);
    byId('results').ariaBusy = String(isStale());
  }

  private point(lines: readonly number[], revealsSource: boolean, revealsView: boolean): void {
    this.editor.mark(lines, revealsSource);
    this.views[this.settings.tab].mark?.(lines, revealsView);
  }

  private async updateLink(): Promise<void> {
    history.replaceState(null, '', `#${await encodeLink(this.settings)}`);
  }

  private async share(): Promise<void> {
    await this.updateLink();
    await navigator.clipboard.writeText(location.href);
    this.notify('Copied a link that holds the shader and its settings.');
  }

  private notify(text: string): void {
    byId('notice').textContent = text;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => byId('notice').replaceChildren(), NOTICE_MILLISECONDS);
  }
}

new Playground().followLink();

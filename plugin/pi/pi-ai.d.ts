// Pi supplies this module at run time. Only what the extension uses is declared.
declare module "@earendil-works/pi-ai" {
  export function createAssistantMessageEventStream(): { push(event: object): void; end(): void };
}

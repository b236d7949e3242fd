import { Component, type ReactNode } from "react";
import { Failed } from "./states.tsx";

/** A fault in one page leaves the rest of the console, and a live call, standing. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | undefined }> {
  override state: { error: Error | undefined } = { error: undefined };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return <Failed what="this page" error={error} retry={() => this.setState({ error: undefined })} />;
  }
}

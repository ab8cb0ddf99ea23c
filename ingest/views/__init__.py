"""Pictures of pages, systems and bars, sized for an agent's eyes."""

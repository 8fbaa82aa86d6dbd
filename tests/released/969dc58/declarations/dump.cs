// Image 0: Main.dll - 0

// Namespace: Rhythm
public class Drum // TypeDefIndex: 0
{}

// Namespace: Rhythm
public enum Hand // TypeDefIndex: 1
{
	// Fields
	public sbyte value__; // 0x0
	public const Hand Left = -1;
	public const Hand Right = 1;
}

// Namespace: Rhythm
public struct Beat // TypeDefIndex: 2
{
	// Fields
	public readonly Drum drum; // 0x0
	[CompilerGenerated]
	private Hand <Hand>k__BackingField; // 0x8
	public float m_Force; // 0xC
	private static readonly Beat silent; // 0x0
}

// Namespace: 
public sealed class Drum.LandedDelegate : MulticastDelegate // TypeDefIndex: 3
{
	// Methods

	// RVA: 0x1000 Offset: 0x1000 VA: 0x1000 Slot: 13
	public virtual float Invoke(in Beat beat) { }
}

// Namespace: Painting
public enum Shade // TypeDefIndex: 4
{
	// Fields
	public byte value__; // 0x0
	public const Shade Dark = 200;
}

// Namespace: Lighting
public class Shade // TypeDefIndex: 5
{}

// Namespace: 
public sealed class Painted : MulticastDelegate // TypeDefIndex: 6
{
	// Methods

	// RVA: 0x2000 Offset: 0x2000 VA: 0x2000 Slot: 13
	public virtual void Invoke(Shade shade) { }
}
